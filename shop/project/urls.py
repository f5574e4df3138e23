from django.conf import settings
from django.contrib import admin
from django.urls import include, path

from shop.backoffice import (
    api,
    customer_pages,
    earnings_api,
    emails_page,
    feed_page,
    open_questions,
    phone_order_page,
    settings_page,
    shelves_page,
)
from shop.demo import sign_in
from shop.operations import views
from shop.sales.pickers import Suggestions
from shop.storefront.views import emails

urlpatterns = [
    path("media/<path:path>", views.media),
    path("admin/settings/", settings_page.page, name="settings"),
    path("admin/emails/", emails_page.listing, name="emails"),
    path("admin/emails/<slug:key>/", emails_page.preview, name="email_preview"),
    path("admin/unanswered/<slug:key>/", open_questions.page, name="open_question"),
    path("admin/customers/", customer_pages.listing, name="customers"),
    path("admin/customers/<slug:kind>/<int:pk>/", customer_pages.one, name="customer"),
    path("admin/orders/new/", phone_order_page.page, name="phone_order"),
    path("admin/sales/stock/", shelves_page.page, name="shelves"),
    path("admin/sales/feed/", feed_page.page, name="feed"),
    path("admin/autocomplete/", admin.site.admin_view(Suggestions.as_view(admin_site=admin.site))),
    path("admin/", admin.site.urls),
    path("accounts/email/", emails.manage),
    path("accounts/", include("allauth.urls")),
    path("api/v1/staff/setup/", api.Setup.as_view()),
    path("api/v1/staff/reports/clerk/", earnings_api.ClerkReport.as_view()),
    path("api/", include("shop.api.urls")),
    path("chat/", include("chat.urls")),
    path("payments/return/", include("shop.payments.urls")),
    path("sandbox/", include("shop.payments.sandbox.urls")),
    path("", include("shop.assistants.urls")),
    path("", include("shop.storefront.urls")),
]
handler400, handler500 = views.bad_request, views.server_error

if settings.SHOP_DEMO:
    urlpatterns += [path("demo/sign-in/<int:pk>/<str:token>/", sign_in.use_link, name="demo_link")]

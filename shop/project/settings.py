"""Settings, read from the environment or `.env`. docs/reference/configuration.md lists them."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONCE, NONE, SELF
from django.utils.translation import gettext_lazy as _

from shop.giftcards.codes import IN_TEXT as GIFT_CARD_CODE
from shop.project import environment as env
from shop.project.secret_key import stored_secret_key

env.load(Path(".env"))

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = env.folder("SHOP_DATA_DIR", "shop-data")

# The server

PORT = env.number("PORT", 8000, most=65_535)
WEB_CONCURRENCY = env.number("WEB_CONCURRENCY", 1, most=256)
FORWARDED_ALLOW_IPS = env.networks("FORWARDED_ALLOW_IPS")
REDIS_URL = env.redis_url("REDIS_URL")
# How long a server leaves a job to Celery before it steps in.
SHOP_CELERY_GRACE = timedelta(seconds=30)

# The shop

SHOP_DEMO = env.flag("SHOP_DEMO")
SHOP_URL = env.site_url("SHOP_URL", f"http://127.0.0.1:{PORT}")
SHOP_CURRENCY = env.currency("SHOP_CURRENCY", "USD")
SHOP_PAYMENT_WINDOW = timedelta(minutes=env.number("SHOP_PAYMENT_MINUTES", 60, most=10_080))
SHOP_TRANSFER_WINDOW = timedelta(days=env.number("SHOP_TRANSFER_DAYS", 7, most=365))
SHOP_WEBHOOK_NETWORKS = env.networks("SHOP_WEBHOOK_NETWORKS", whose="your receivers'")
SHOP_TAX = "shop.pricing.tables.TaxTable"
SHOP_SHIPPING = "shop.pricing.tables.ShippingTable"
SHOP_POLICY_TIMEOUT = timedelta(seconds=10)
SHOP_FEES: list[str] = []
SHOP_CHECKOUT_FORMS: list[str] = []

STRIPE_SECRET_KEY = env.secret("STRIPE_SECRET_KEY", "sk_", "rk_")
STRIPE_WEBHOOK_SECRET = env.secret("STRIPE_WEBHOOK_SECRET", "whsec_")
STRIPE_API_BASE = "https://api.stripe.com"

SHOP_GATEWAYS = [
    "shop.deposits.gateway.DepositGateway",
    "shop.payments.transfer.TransferGateway",
]
if STRIPE_SECRET_KEY:
    SHOP_GATEWAYS.append("shop.payments.stripe.StripeGateway")
elif SHOP_DEMO:
    SHOP_GATEWAYS.append("shop.payments.sandbox.SandboxGateway")

# Django

DEBUG = env.flag("DEBUG")
SECRET_KEY_IS_STORED = not env.text("SECRET_KEY")
SECRET_KEY = env.text("SECRET_KEY") or stored_secret_key(DATA_DIR)
ALLOWED_HOSTS = [urlsplit(SHOP_URL).hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SHOP_URL]
CSRF_FAILURE_VIEW = "shop.storefront.unsent.csrf_failure"
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SHOP_URL.startswith("https://")
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
# HSTS for subdomains, and in browsers' preload lists, binds sites that are not the shop's.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
ROOT_URLCONF = "shop.project.urls"
ASGI_APPLICATION = "shop.project.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = env.language("LANGUAGE_CODE", "en-us")
# The default model knows only English.
_search_model = "Xenova/all-MiniLM-L6-v2" if LANGUAGE_CODE.startswith("en") else "off"
_search_model = env.text("SHOP_SEARCH_MODEL", _search_model)
SHOP_SEARCH_MODEL = "" if _search_model.lower() == "off" else _search_model
SHOP_SEARCH_MODEL_LOADER = "agentcore.load_embedding_model"
SHOP_SEARCH_MODEL_FETCHER = "agentcore.fetch_embedding_model"
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = env.time_zone("TIME_ZONE", "UTC")

INSTALLED_APPS = [
    "shop",  # the templates, which come before those of the packages that they restyle
    "unfold",
    "unfold.contrib.forms",  # for the editor of descriptions
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "allauth",
    "allauth.account",
    "oauth2_provider",
    "django_countries",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "chat",
    "shop.core",
    "shop.jobs",
    "shop.accounts",
    "shop.sales",
    "shop.imports",
    "shop.payments",
    "shop.deposits",
    "shop.giftcards",
    "shop.coupons",
    "shop.pricing",
    "shop.carts",
    "shop.orders",
    "shop.refunds",
    "shop.support",
    "shop.reviews",
    "shop.reminders",
    "shop.content",
    "shop.redirects",
    "shop.discovery",
    "shop.api",
    "shop.storefront",
    "shop.assistants",
    "shop.webhooks",
    "shop.backoffice",
    "shop.operations",
    "shop.demo",
    "shop.project",
    "django.contrib.staticfiles",  # after `operations`, whose `runserver` also serves the chat
]

MIDDLEWARE = [
    "shop.operations.serving.middleware.Availability",
    "shop.operations.serving.compression.Pages",
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "shop.storefront.middleware.uncached_by_default",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "shop.redirects.middleware.follow_redirects",
    "shop.core.admin_forms.resuming.UnsentForms",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    # Last, since it is synchronous: any that came after it would go back and forth to the loop.
    "shop.storefront.middleware.keep_unsent_forms",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "shop.storefront.context_processors.storefront",
            ],
        },
    },
]

_database = env.database("DATABASE_URL") or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "shop.sqlite3",
}
ON_SQLITE = _database["ENGINE"].endswith("sqlite3")
if ON_SQLITE:
    # Opening the file costs more than most requests, so each thread keeps its connection.
    _database |= {"ENGINE": "shop.operations.backends.sqlite3", "CONN_MAX_AGE": None}
    _database["OPTIONS"] = {
        # Taking the write lock at BEGIN makes writers queue, where they would otherwise fail.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    _database |= {"ENGINE": "shop.operations.backends.postgres", "CONN_MAX_AGE": 0}
    # Behind PgBouncer, a cursor's next rows may be asked of another connection.
    _database["DISABLE_SERVER_SIDE_CURSORS"] = True
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        # A server that vanishes without a word must not hold threads for a quarter of an hour.
        "tcp_user_timeout": 20_000,
        "keepalives_idle": 20,
        **_database.get("OPTIONS", {}),
        "pool": {
            "min_size": 1,
            "max_size": env.number("DATABASE_POOL_SIZE", 20, least=2, most=1000),
            "timeout": 5,
            # The pool's own retries grow minutes apart. Once it gives up, each request tries anew.
            "reconnect_timeout": 2,
        },
    }
DATABASES: dict[str, dict[str, Any]] = {"default": _database}

# With Django's 300 entries, a burst of visitors would wipe out the counts of rate limits.
_cache: dict[str, Any] = {"KEY_PREFIX": "shop", "OPTIONS": {"MAX_ENTRIES": 100_000}}
_layer: dict[str, Any] = {}
if REDIS_URL:
    _cache |= {"BACKEND": "shop.operations.backends.cache.Cache", "LOCATION": REDIS_URL}
    _layer["BACKEND"] = "shop.operations.backends.relay.RelayedLayer"
    _layer["CONFIG"] = {"url": REDIS_URL, "after_gap": {"type": "chat.changed", "sender": ""}}
else:
    _cache |= {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    _layer["BACKEND"] = "shop.operations.backends.layer.LocalLayer"
# Fragments are kept in each process, so that none outlives an upgrade of its template.
_fragments = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": "fragments"}
CACHES = {"default": _cache, "template_fragments": _fragments}
CHANNEL_LAYERS = {"default": _layer}

# The admin posts 14 fields for each of a product's variants.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 15_000

STATIC_URL = "/static/"
STATICFILES_DIRS: list[Any] = []
MEDIA_URL = "/media/"
MEDIA_ROOT = DATA_DIR / "media"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": env.text("STORAGE_BACKEND", "shop.operations.backends.files.Files"),
        "OPTIONS": env.mapping("STORAGE_OPTIONS"),
    },
    "staticfiles": {"BACKEND": "shop.operations.backends.files.StaticFiles"},
}

_email = env.email("EMAIL_URL")
EMAIL_DELIVERY = _email.pop("EMAIL_BACKEND")
globals().update(_email)
EMAIL_BACKEND = "shop.operations.backends.outbox.Outbox"
EMAIL_TIMEOUT = 30
DEFAULT_FROM_EMAIL = SERVER_EMAIL = env.sender("EMAIL_FROM", "shop@localhost")

_is_trial = not (REDIS_URL or SECURE_SSL_REDIRECT)
_format = env.choice("LOG_FORMAT", ["json", "plain"], "plain" if _is_trial else "json")
_level = env.choice("LOG_LEVEL", ["info", "warning"], "warning" if _is_trial else "info")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"()": f"shop.operations.logs.{_format.title()}"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "lines"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "shop": {"level": _level.upper()},
    },
}

CONTENT_SECURITY_POLICY = {
    # The admin's theme and the API's interactive docs both need inline code.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/api/docs/"],
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "https:", "data:"],  # imported catalogues link their pictures
        "style-src": [SELF, NONCE],  # without scripts, a product's own rules pick its picture
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    },
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["shop.accounts.sessions.Backend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "optional"
ACCOUNT_ADAPTER = "shop.accounts.adapter.Adapter"
ACCOUNT_FORMS = {
    "signup": "shop.accounts.adapter.SignupForm",
    "reset_password": "shop.accounts.adapter.ResetPasswordForm",
}
ACCOUNT_MAX_EMAIL_ADDRESSES = 10
ACCOUNT_SESSION_REMEMBER = True

UNFOLD = {
    "SITE_TITLE": "Shopclerk",
    "SITE_HEADER": "shop.backoffice.admin.shop_name",
    "SITE_SYMBOL": "storefront",
    "DASHBOARD_CALLBACK": "shop.backoffice.dashboard.context",
    "SIDEBAR": {"navigation": "shop.backoffice.admin.sidebar"},
    "COLORS": {
        "primary": {
            "50": "#eff8f4",
            "100": "#d8eee4",
            "200": "#b3ddcb",
            "300": "#82c5ab",
            "400": "#54ab8c",
            "500": "#3d9c7b",
            "600": "#217055",
            "700": "#1c5b46",
            "800": "#194939",
            "900": "#153c30",
            "950": "#0a221b",
        }
    },
}

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "shop.assistants.authentication.BearerOrAssistantToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": [
        "rest_framework.permissions.IsAuthenticated",
        "shop.api.permissions.StaffOnStaffPaths",
    ],
    "DEFAULT_PAGINATION_CLASS": "shop.api.paging.Pagination",
    "DEFAULT_PARSER_CLASSES": ["shop.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "drf_standardized_errors.handler.exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}

DRF_STANDARDIZED_ERRORS = {"EXCEPTION_HANDLER_CLASS": "shop.api.errors.Handler"}

SPECTACULAR_SETTINGS = {
    "DEFAULT_GENERATOR_CLASS": "shop.api.schema.Generator",
    # Choices stay on their field, where a reader or a model looks for them.
    "POSTPROCESSING_HOOKS": [],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "TITLE": "Shopclerk",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Customers' assistants

OAUTH2_PROVIDER = {
    "SCOPES": {"read": "See the account", "write": "Shop", "offline_access": "Stay connected"},
    "AUTHORIZATION_CODE_EXPIRE_SECONDS": 300,
    "ACCESS_TOKEN_EXPIRE_SECONDS": 3600,
    "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * 24 * 3600,
    "REFRESH_TOKEN_REUSE_PROTECTION": True,
    "ALLOW_LOCALHOST_LOOPBACK": True,
    "CIMD_ENABLED": True,
    "CIMD_METADATA_FETCHER": "shop.assistants.documents.Fetcher",
    "CIMD_REGISTRATION_PERMISSION_CLASSES": ["shop.assistants.documents.OnlyForTheConsentPage"],
    "CLEAR_EXPIRED_TOKENS_BATCH_SIZE": 500,
    "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
    "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
    "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
    "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
    "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
}
# It warns of returns over http, which `shop.assistants` allows only to the customer's own computer.
SILENCED_SYSTEM_CHECKS += ["oauth2_provider.W008"]
OAUTH2_PROVIDER_APPLICATION_MODEL = "assistants.Client"
OAUTH2_PROVIDER_GRANT_MODEL = "assistants.Grant"
OAUTH2_PROVIDER_ACCESS_TOKEN_MODEL = "assistants.AccessToken"
OAUTH2_PROVIDER_REFRESH_TOKEN_MODEL = "assistants.RefreshToken"
OAUTH2_PROVIDER_ID_TOKEN_MODEL = "assistants.IDToken"
OAUTH2_PROVIDER_DEVICE_GRANT_MODEL = "assistants.DeviceGrant"
# With every model replaced, the library's migrations would only take time.
MIGRATION_MODULES = {"oauth2_provider": None}

# The clerk

CLERK: dict[str, Any] = {
    "PATHS": ["/api/v1/"],
    "STAFF_PATHS": ["/api/v1/staff/"],
    "LIMITS": env.limits("CLERK_LIMITS"),
    "CURRENCY": SHOP_CURRENCY,
    "SITE_URL": SHOP_URL,
    "IS_CUSTOMER": "shop.orders.access.has_bought",
    "IS_SAME_PERSON": "shop.orders.access.is_same_person",
    "CLEAN_PHOTO": "shop.core.pictures.photos.clean",
    "REPLY_EMAIL": "shop.backoffice.chat_replies.email",
    "SECRETS": [GIFT_CARD_CODE],
    "IS_READ_ONLY": "shop.api.authentication.is_read_only",
    "OAUTH_SCOPES": ["read", "write"],
    "MCP_ORIGINS": env.text("MCP_ORIGINS").replace(",", " ").split(),
    "PUBLIC_TOOLS": [
        "products_list",
        "products_retrieve",
        "products_compare",
        "products_similar",
        "categories_list",
        "reviews_list",
        "shipping_estimate",
        "policies_search",
        "policies_retrieve",
        "shop.assistants.catalogue.cart_link",
    ],
    "GREETING": _("Hello! I can find things for you, check out, and help with your orders."),
    "INSTRUCTIONS": "This is an online shop. Look up its policies: never invent one.",
    "FACTS": "shop.project.facts.about_the_shop",
    "STARTERS": [
        {"label": _("Browse products"), "tool": "products_list"},
        {"label": _("My cart"), "tool": "cart_retrieve"},
        {"label": _("My orders"), "tool": "orders_list"},
        {"label": _("My balance"), "tool": "deposit_retrieve"},
        {"label": _("Talk to a person"), "tool": "handoff_create"},
    ],
    "STAFF_STARTERS": [
        {"label": _("To ship"), "tool": "staff_orders_list", "arguments": {"status": "to_ship"}},
        {"label": _("Open returns"), "tool": "staff_returns_list", "arguments": {"status": "open"}},
        {"label": _("Revenue"), "tool": "staff_reports_revenue"},
        {"label": _("Low stock"), "tool": "staff_reports_low_stock"},
    ],
}

"""A return's photos: the page on which its customer adds them, and each as a file."""

from django import forms
from django.contrib import messages
from django.core.files import File
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.accounts.shopper import Shopper
from shop.core.errors import NotFound
from shop.core.pictures import photos
from shop.refunds import evidence
from shop.storefront.forms.base import Form
from shop.storefront.pages import personal
from shop.storefront.submissions import refusals_on


class PhotoForm(Form):
    photo = forms.FileField(
        label=gettext_lazy("Photo"),
        help_text=gettext_lazy("Up to 20 MB. We remove its location and other hidden details."),
        widget=forms.FileInput({"accept": "image/*,.heic,.heif"}),
    )

    def clean_photo(self) -> bytes:
        file: File = self.cleaned_data["photo"]
        return photos.clean(file.read())


@personal
def page(request: HttpRequest, pk: int) -> HttpResponse:
    shopper = Shopper.of(request)
    own, form = evidence.find(shopper, pk), PhotoForm()
    if request.method == "POST":
        evidence.UPLOADS.spend(shopper.origin)
        form = PhotoForm(request.POST, request.FILES)
        with refusals_on(form):
            if form.is_valid():
                evidence.attach(own, [form.cleaned_data["photo"]])
                messages.success(request, _("Thank you. Our staff will see the photo."))
                return redirect(request.path)
    shown = list(own.photos.all())
    context = {"of": own, "form": form, "photos": shown, "has_room": len(shown) < evidence.MOST}
    return render(request, "storefront/return_photos.html", context)


@personal
def photo(request: HttpRequest, pk: int, photo_pk: int) -> HttpResponse:
    """A POST removes it."""
    shopper = Shopper.of(request)
    if request.method == "POST":
        evidence.remove(evidence.find(shopper, pk), photo_pk)
        return redirect("return_photos", pk)
    named = evidence.visible_to(shopper).filter(request=pk, pk=photo_pk)
    if (content := named.values_list("content", flat=True).first()) is None:
        raise NotFound(_("There is no such photo."))
    headers = {"Cross-Origin-Resource-Policy": "same-origin"}
    return HttpResponse(bytes(content), "image/jpeg", headers=headers)

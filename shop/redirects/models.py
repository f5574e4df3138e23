from django.db import models
from django.utils.translation import gettext_lazy as _

from shop.redirects.addresses import LONGEST


class Redirect(models.Model):
    #: An `Address.key`.
    source = models.CharField(
        _("redirect from"),
        max_length=LONGEST,
        unique=True,
        help_text=_(
            "The old address, such as /blogs/news. It applies only while no page is there."
        ),
    )
    target = models.CharField(
        _("redirect to"),
        max_length=LONGEST,
        help_text=_("A page of this shop, such as /pages/about, or another site's full address."),
    )
    is_automatic = models.BooleanField(_("left by a changed handle"), default=False, editable=False)

    class Meta:
        verbose_name = _("redirect")
        verbose_name_plural = _("redirects")

    def __str__(self) -> str:
        return self.source

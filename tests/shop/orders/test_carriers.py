from urllib.parse import urlsplit

import pytest

from shop.orders import carriers, deliveries
from tests.shop import factories as make
from tests.shop.trade import by_staff


@pytest.mark.parametrize(
    ("name", "country", "host"),
    [
        ("U.S.P.S. Priority Mail", "US", "tools.usps.com"),
        ("ups_walleted", "US", "www.ups.com"),
        ("Fed Ex", "US", "www.fedex.com"),
        ("royalmail", "GB", "www.royalmail.com"),
        ("DPD", "GB", "track.dpd.co.uk"),
        ("DPD Classic", "DE", "tracking.dpd.de"),
        ("Correos de España", "ES", "www.correos.es"),
        ("Correos de Chile", "CL", None),
        ("Upstate Couriers", "US", None),
        ("", "US", None),
    ],
)
def test_a_carrier_is_known_as_people_spell_it(name, country, host):
    assert urlsplit(carriers.link(name, "AB 12", country)).hostname == host


def test_the_link_follows_a_corrected_carrier_unless_staff_gave_their_own(db):
    order = make.order(make.customer(), {make.variant(): 1})
    parcel = by_staff(order, deliveries.ship, deliveries.Tracking("UPS", "A&1"))
    assert parcel.tracking_url == "https://www.ups.com/track?tracknum=A%261"
    for corrected, link in [
        ({"carrier": "FedEx"}, "https://www.fedex.com/fedextrack/?trknbr=A%261"),
        ({"carrier": "Our van"}, ""),
        ({"tracking_url": "https://van.example/"}, "https://van.example/"),
        ({"carrier": "UPS"}, "https://van.example/"),
    ]:
        by_staff(order, deliveries.correct_tracking, parcel.pk, **corrected)
        assert order.parcels.get().tracking_url == link

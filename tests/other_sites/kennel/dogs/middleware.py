from django.utils import timezone

ZONES = {"ann": "America/Los_Angeles"}


def own_time_zone(get_response):
    def middleware(request):
        if zone := ZONES.get(request.user.get_username()):
            timezone.activate(zone)
        return get_response(request)

    return middleware

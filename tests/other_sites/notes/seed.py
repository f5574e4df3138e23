import django
from django.contrib.auth import get_user_model
from django.core.management import call_command

django.setup()
call_command("migrate", verbosity=0)
for name in ("ann", "bob"):
    get_user_model().objects.create_user(name, password="secret")

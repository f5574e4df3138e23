from datetime import UTC, datetime

import django
from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=False)
ann, bob = (get_user_model().objects.create_user(name) for name in ("ann", "bob"))


def make(model, rows):
    kind = apps.get_model("dogs", model)
    return kind.objects.bulk_create(kind(**row) for row in rows)


names = ["Rex", "Bella", *(f"Pup{n}" for n in range(3, 60)), "Zorro"]
dogs = make("Dog", ({"keeper": ann, "name": name, "slug": name.lower()} for name in names))
diets = make("Diet", ({"name": f"diet{n}"} for n in range(1, 46)))
fed = {"time": datetime(2026, 7, 1, 12, 30, 15, 250, UTC), "food": "d", "grams": 200}
feedings = make("Feeding", ({"eater": dogs[0], "notes": "Ate\r\nall", **fed} for _ in range(305)))
feedings[1].eater = dogs[-1]
feedings[1].save()
feedings[1].diets.set(diets[:2])
make("Outing", ({"dog": dogs[1], "route": "along the river " * 30} for _ in range(70)))

from django.conf import settings
from django.db import models


class Diet(models.Model):
    name = models.CharField(max_length=40, unique=True)


class Dog(models.Model):
    keeper = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=40)
    slug = models.SlugField(unique=True)
    mother = models.ForeignKey("self", models.SET_NULL, null=True, blank=True)
    is_friendly = models.BooleanField(default=True)
    portrait = models.ImageField(blank=True)
    papers = models.FileField(blank=True)


class Feeding(models.Model):
    eater = models.ForeignKey(Dog, models.CASCADE)
    time = models.DateTimeField()
    food = models.CharField(max_length=1, choices={"d": "Dry food", "w": "Wet food"})
    grams = models.IntegerField(null=True, blank=True)
    notes = models.TextField(blank=True)
    diets = models.ManyToManyField(Diet, blank=True)


class Outing(models.Model):
    dog = models.ForeignKey(Dog, models.CASCADE)
    route = models.TextField()

    class Meta:
        verbose_name = "Long Walk"

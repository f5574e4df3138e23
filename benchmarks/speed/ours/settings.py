"""The shop's own settings, with the views of `probes` beside its own."""

from shop.project.settings import *  # noqa: F403

ROOT_URLCONF = "benchmarks.speed.ours.probes"

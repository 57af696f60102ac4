"""The ground that the annotation, training and bias apps stand on."""

import os


def start_django() -> None:
    """Set Django up in a process of our own, whatever settings the user's shell names."""
    import django
    from django.conf import settings

    if not settings.configured:
        os.environ["DJANGO_SETTINGS_MODULE"] = "parlascope.settings"
    django.setup()

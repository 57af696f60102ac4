from django.db import models
from django.utils import timezone


class Submission(models.Model):
    """A form that is being handled or has been accepted. The unique key lets only one request handle it."""

    key = models.CharField(max_length=64, primary_key=True)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    finished_at = models.DateTimeField(null=True)
    # Where a repeat is sent, and what it is told there.
    location = models.TextField(blank=True)
    notice = models.TextField(blank=True)

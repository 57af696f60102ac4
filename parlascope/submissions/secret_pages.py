from django.http import HttpResponse


class SecretPage(HttpResponse):
    """A page that shows a new token or link. A repeat of its form creates no other, and is sent to `location`."""

    def __init__(self, html: str, location: str, notice: str) -> None:
        super().__init__(html)
        self.location, self.notice = location, notice

"""Which of the two processes a request is for, and which of the web process's threads takes it."""

from django.urls import Resolver404, resolve
from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher

from parlascope.web.research_views import ResearchView

OWN_THREADS, RESEARCH_THREADS = 8, 16


def is_for_research(path: str) -> bool:
    try:
        return isinstance(resolve(path).func, ResearchView)
    except Resolver404:
        return False


class Dispatcher(ThreadedTaskDispatcher):
    """A thread waits with its request, also through a paused download. So annotators have threads of their own."""

    def __init__(self) -> None:
        super().__init__()
        self.set_thread_count(OWN_THREADS)
        self._research = ThreadedTaskDispatcher()
        self._research.set_thread_count(RESEARCH_THREADS)

    def add_task(self, channel: HTTPChannel) -> None:
        if is_for_research(getattr(channel.requests[0], "path", "")):  # a malformed request has none
            self._research.add_task(channel)
        else:
            super().add_task(channel)

    def shutdown(self, *options: bool) -> bool:
        self._research.shutdown(*options)
        return super().shutdown(*options)

"""The page on which a user waits for a job."""

from playwright.sync_api import expect

from parlascope.jobs.models import Job
from tests.servers import wait_until


def test_polling_outlasts_an_outage_and_a_slow_result_is_asked_for_once(server, new_page, cast):
    job = Job.objects.create(kind="demo", title="Slow", params={}, owner=cast.lead)
    page, held = new_page(server, cast.lead), []
    page.route("**/studies/", lambda route: held.append(route))
    page.goto(job.get_absolute_url())
    with page.expect_event("requestfailed"):
        page.route("**/jobs/*/", lambda route: route.abort(), times=1)
    with page.expect_response(lambda response: response.status == 502):
        page.route("**/jobs/*/", lambda route: route.fulfill(status=502), times=1)

    Job.objects.update(state="done", result_url="/studies/")
    wait_until(lambda: page.wait_for_timeout(50) or held)
    page.wait_for_timeout(3500)  # Chromium overlooks a repeated request to leave for up to three seconds
    assert len(held) == 1
    held[0].continue_()
    expect(page.get_by_role("heading", name="Studies")).to_be_visible()

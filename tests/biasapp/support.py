from biasapp.demo import SPECIFICATION
from biasapp.models import Analysis
from biasapp.services import order_analysis
from parlascope.errors import UserError
from parlascope.jobs import services
from parlascope.jobs.attempt import execute
from parlascope.jobs.models import Job


def work_off_the_queue():
    """Be the workers, in this process, which saves starting one for each part of a job."""
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        execute(services.claim(job.pk))
        services.tidy(job)


def finish(order):
    job = services.enqueue(order, None)
    work_off_the_queue()
    job.refresh_from_db()
    if job.state == "failed":
        raise UserError(job.error)
    assert job.state == "done", job.traceback
    return job


def analyse(corpus, name="A", specification=SPECIFICATION, division="decade", **options):
    finish(order_analysis(name, corpus, specification, division, **options))
    return Analysis.objects.get(name=name)


def records(analysis, kind="results", **wanted):
    return [record for record in analysis.findings[kind] if wanted.items() <= record.items()]

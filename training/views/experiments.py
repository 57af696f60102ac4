from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.jobs.services import enqueue
from parlascope.ui.forms import errors_as_messages, errors_shown_in
from training.experiments import services
from training.experiments.forms import ExperimentForm
from training.experiments.plans import Plan
from training.experiments.requests import ExperimentRequest
from training.models import Experiment
from training.reports.tables import runs_table
from training.views.reports import report_context
from training.views.unfinished import unfinished_page


@researchers_only
def new(request: SignedInRequest) -> HttpResponse:
    form = ExperimentForm(request, ExperimentRequest)
    if form.is_valid():
        with errors_shown_in(form):
            return redirect(services.start_experiment(form.wanted(), form.find_dataset, request))
    context = {"form": form, "title": "Run an experiment", "action": "Start the experiment"}
    return render(request, "training/form.html", context)


@researchers_only
def detail(request: SignedInRequest, experiment_id: int) -> HttpResponse:
    experiment = get_object_or_404(Experiment.objects.visible_to(request.user), pk=experiment_id)
    runs = runs_table(experiment)
    if experiment.is_complete:
        if request.method == "POST":
            with errors_as_messages(request):
                return redirect(enqueue(services.order_experiment(experiment), request.user))
        return render(request, "training/experiment.html", report_context(experiment) | {"runs": runs})
    done = f"{len(runs.rows):,} of {len(Plan(**experiment.plan).setups()):,} runs"
    order = services.order_experiment(experiment)
    return unfinished_page(
        request, experiment, order, lambda: services.discard(experiment), done=done, table=runs, report=experiment
    )

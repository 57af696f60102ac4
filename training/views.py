from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.models import Study
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.forms import errors_shown_in, submitted
from parlascope.jobs.services import enqueue
from parlascope.names import new_name
from training.forms import TrainingForm, TryForm
from training.models import Classifier
from training.predicting import predict
from training.services import check_base, order_training


@researchers_only
def classifier_list(request: SignedInRequest) -> HttpResponse:
    classifiers = Classifier.objects.visible_to(request.user).select_related("dataset__study")
    context = {"classifiers": classifiers, "has_studies": Study.objects.visible_to(request.user).exists()}
    return render(request, "training/list.html", context)


@researchers_only
def train(request: SignedInRequest) -> HttpResponse:
    form = TrainingForm(request.user, *submitted(request), initial={"source": request.GET.get("source")})
    if form.is_valid():
        typed = form.cleaned_data
        with errors_shown_in(form):
            name = new_name(Classifier.objects.all(), typed["name"])
            base = check_base(typed["other"] or typed["base"], may_be_folder=request.user.is_admin)
            order = order_training(name, form.dataset(), base, typed["seed"], typed["epochs"])
            return redirect(enqueue(order, request.user))
    return render(request, "training/train.html", {"form": form})


@researchers_only
def classifier_detail(request: SignedInRequest, classifier_id: int) -> HttpResponse:
    classifier = get_object_or_404(Classifier.objects.visible_to(request.user), pk=classifier_id)
    form = TryForm(*submitted(request))
    predictions = []
    if form.is_valid():
        with errors_shown_in(form):
            predictions = predict(classifier, form.cleaned_data["sentences"])
    rows = zip(classifier.test["classes"], classifier.test["confusion"], strict=True)
    context = {"classifier": classifier, "rows": list(rows), "form": form, "predictions": predictions}
    return render(request, "training/detail.html", context)

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotation.studies.forms import SchemeForm
from annotation.studies.saved_schemes import all_schemes, save_scheme
from parlascope.accounts.access import SignedInRequest, researchers_only
from parlascope.ui.forms import errors_shown_in


@researchers_only
def scheme_list(request: SignedInRequest) -> HttpResponse:
    form = SchemeForm(request)
    if form.is_valid():
        with errors_shown_in(form):
            save_scheme(form.wanted())
            messages.success(request, "The scheme is saved. Choose it when you draw or import a study.")
            return redirect("annotation:schemes")
    return render(request, "annotation/schemes.html", {"form": form, "schemes": all_schemes().values()})

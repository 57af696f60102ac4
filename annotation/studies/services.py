from annotation.studies.requests import TeamRequest
from annotation.studies.seats import invite_to_seat, take_seat  # noqa: F401


def team_of(study, numbers, overlap):  # type: ignore
    return TeamRequest(seats=tuple(numbers or ()), overlap=overlap).team(study)

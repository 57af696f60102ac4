import pytest

from parlascope.api.parsing import MAX_DEPTH, TOO_DEEP
from tests.support import token_of


def nested(depth):
    return "[" * depth + "]" * depth


@pytest.mark.parametrize("depth", [MAX_DEPTH, 900, 100_000])  # Python can still read 900 levels, but not print them
def test_deeply_nested_json_is_a_mistake(client, cast, depth):
    body = f'{{"role": {nested(depth)}}}'
    answer = client.post("/api/accounts/", body, "application/json", headers=token_of(cast.admin))
    assert answer.status_code == 400
    assert answer.json() == {"detail": TOO_DEEP}


def test_json_at_the_limit_reaches_its_field(client, cast):
    body = f'{{"role": {nested(MAX_DEPTH - 1)}}}'
    assert "role" in client.post("/api/accounts/", body, "application/json", headers=token_of(cast.admin)).json()

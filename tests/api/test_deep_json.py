import sys

import pytest

from tests.support import token_of


@pytest.mark.parametrize(
    ("address", "body"),
    [
        ("/api/accounts/", '{"role": %s}'),
        ("/api/bias/specifications/", '{"name": "N", "document": %s}'),
        ("/api/bias/specifications/", '{"name": "N", "document": {"T1": %s, "T2": ["b"], "views": {}}}'),
    ],
)
def test_json_that_python_can_only_just_parse_is_a_mistake(client, cast, address, body):
    token, limit = token_of(cast.admin), sys.getrecursionlimit()
    for depth in range(limit - 200, limit, 5):
        answer = client.post(address, body % ("[" * depth + "]" * depth), "application/json", headers=token)
        assert answer.status_code == 400, depth

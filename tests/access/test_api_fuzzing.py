"""Schemathesis tries every API route with valid and invalid input. None may answer 5xx."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.harness.contents import fill

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))


def cases(operation):
    valid = operation.as_strategy(schemathesis.GenerationMode.POSITIVE)
    return valid | operation.as_strategy(schemathesis.GenerationMode.NEGATIVE)


def server_errors(product, operation, ids):
    errors = []

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(cases(operation), st.sampled_from([True, True, False]))
    def call(case, with_real_ids):
        # A made-up id of 1 would disable the user, or revoke the token, that this test runs with.
        for name in case.path_parameters.keys() & ids.keys():
            if with_real_ids or name in ("user_id", "token_id"):
                case.path_parameters[name] = ids[name]
        authorization = {"Authorization": f"Bearer {product.token}"}
        answer = case.call(base_url=product.url, headers=authorization, timeout=60)
        if answer.status_code >= 500 or answer.status_code == 401:
            errors.append(f"{answer.status_code}: {case.as_curl_command()}")

    call()
    return errors


def test_no_request_causes_a_server_error(product):
    ids = fill(product) | {
        "number": 1,
        "user_id": product.add_user("fuzzed", "viewer"),
        "token_id": product.api.post("/api/tokens", json={"label": "Fuzzed"}).json()["id"],
    }
    document = product.api.get("/api/openapi.json").json()
    # Or Schemathesis would make up credentials, and get no further than the login.
    for methods in document["paths"].values():
        for description in methods.values():
            del description["security"]
    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()
    ]
    operations.sort(key=lambda operation: (operation.method == "delete", -len(operation.path)))

    assert len(operations) > 40
    assert [error for each in operations for error in server_errors(product, each, ids)] == []


def test_text_that_a_database_cannot_store_is_refused(either_mode):
    json_type = {"Content-Type": "application/json"}
    for path, key in [("/api/tokens", "label"), ("/api/cameras", "name")]:
        for text in (r"a\ud800", r"a\u0000"):
            answer = either_mode.api.post(path, content=f'{{"{key}": "{text}"}}', headers=json_type)
            assert answer.status_code == 400
    assert either_mode.api.get("/api/people", params={"q": "a\0"}).status_code < 500

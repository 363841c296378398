"""Invalid input gets the same error on the fast path, on the ASGI path and in a batch."""

import json

import pytest

from fibrecast.core.json_documents import MAX_DEPTH
from tests.support.clients import EXAMPLES, FRP, MIX, SFRC, WRAP, get_error

JSON_PATHS = [SFRC, f"{FRP}?include=curve", f"{FRP}/batch", "/sfrc/dosage", "/sfrc/characterise"]
INVALID_NUMBERS = {
    "NaN": "finite_number",
    "Infinity": "finite_number",
    "-Infinity": "finite_number",
    "1e999": "finite_number",
    "true": "float_type",
    '"60"': "float_type",
    "9" * 400: "float_type",
}


def build_body(path, omit=(), **fields):
    """Return the route's example without `omit`, and with `fields` given as raw JSON."""
    example = {
        name: json.dumps(value) for name, value in EXAMPLES[path].items() if name not in omit
    }
    return "{" + ",".join(f'"{name}":{text}' for name, text in (example | fields).items()) + "}"


def collect_errors(client, path, body):
    """Return the first error for `body` on each path, and check that it fails no other item."""
    batch = f'{{"items":[{body},{build_body(path)}]}}'
    invalid, valid = client.post(f"{path}/batch", content=batch).json()["results"]
    assert valid["admissible"]
    urls = path, f"{path}?include="
    return [*(get_error(client.post(url, content=body)) for url in urls), invalid["error"][0]]


@pytest.mark.parametrize(
    ("path", "body", "field", "error_type"),
    [
        *(
            (path, build_body(path, **{field: text}), field, error_type)
            for path, field in ((SFRC, "fibre_length_mm"), (SFRC, "fc_mpa"), (FRP, "diameter_mm"))
            for text, error_type in INVALID_NUMBERS.items()
        ),
        (SFRC, build_body(SFRC, fibre_length_mm="null"), "fibre_length_mm", "float_type"),
        (SFRC, build_body(SFRC, fc_mpa="null"), "fc_mpa", "value_error"),
        (SFRC, build_body(SFRC, fck_mpa="37"), "fc_mpa", "value_error"),
        (FRP, build_body(FRP, strip_width_mm="30"), "clear_spacing_mm", "value_error"),
        (FRP, build_body(FRP, clear_spacing_mm="30"), "strip_width_mm", "value_error"),
        (FRP, build_body(FRP, plies="9" * 400), "plies", "less_than_equal"),
        (SFRC, build_body(SFRC)[:-1] + ',"fc_mpa":50}', "fc_mpa", "duplicate"),
        (SFRC, build_body(SFRC)[:-1] + ',"fc\\u005fmpa":50}', "fc_mpa", "duplicate"),
        (SFRC, build_body(SFRC, plant_tests='[{"a":1,"a":2}]'), "a", "duplicate"),
        (FRP, build_body(FRP, design='{"a":1,"a":2}'), "a", "duplicate"),
    ],
    ids=lambda value: value[-28:],
)
def test_error_names_field_and_type(client, path, body, field, error_type):
    for error in collect_errors(client, path, body):
        assert (error["field"], error["type"]) == (field, error_type)


@pytest.mark.parametrize(
    ("path", "omit", "field", "value", "hint"),
    [
        (FRP, [], "coupon_strain", "1.5", "per cent"),
        (FRP, [], "frp_modulus_gpa", "230000", "MPa"),
        (FRP, [], "diameter_mm", "0.4", "metres"),
        (SFRC, [], "fc_mpa", "4000", "psi"),
        (SFRC, ["dosage_kg_m3"], "volume_fraction_pct", "40", "kg/m³"),
        (SFRC, ["dosage_kg_m3"], "volume_fraction_pct", "0.005", "a fraction"),
        (SFRC, [], "fibre_strenght_mpa", "1200", "fibre_strength_mpa"),
    ],
)
def test_error_suggests_likely_unit_or_name(client, path, omit, field, value, hint):
    for error in collect_errors(client, path, build_body(path, omit, **{field: value})):
        assert error["field"] == field
        assert hint in error["msg"]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/sfrc/characterise", '{"beams":[{"fr1_mpa":5,"fr3_mpa":5,"fr1_mpa":6}]}', "fr1_mpa"),
        (f"{SFRC}/batch", '{"items":[],"items":[]}', "items"),
    ],
)
def test_duplicate_field_rejects_whole_request(client, path, body, field):
    error = get_error(client.post(path, content=body))
    assert (error["field"], error["type"]) == (field, "duplicate")


@pytest.mark.parametrize("path", JSON_PATHS)
@pytest.mark.parametrize(
    ("body", "error_types"),
    [
        *(
            (body, {"json_invalid"})
            for body in (
                *(b"", b"{", b"fc_mpa=45", b'{"a":1}{}', b'{"\xff":1}', b"[" * 50_000),
                *(b'{"fc_mpa":%b}' % (b"9" * 5000), b'{"a":' * 5000 + b"1" + b"}" * 5000),
            )
        ),
        *((body, {"model_type"}) for body in (b"[]", b"null", b"45")),
        (b'{"\\ud800":1}', {"string_unicode"}),
        (b'{"\\ud800":1,"\\ud800":2}', {"duplicate"}),
        (b'{"concrete_type":"\\udc00"}', {"string_unicode", "missing", "extra_forbidden"}),
        (json.dumps(dict.fromkeys(map(str, range(5000)), 1)).encode(), {"value_error"}),
    ],
    ids=lambda value: repr(value[:14]) if isinstance(value, bytes) else "",
)
def test_malformed_body_gets_short_error(client, path, body, error_types):
    response = client.post(path, content=body)
    assert get_error(response)["type"] in error_types
    assert len(response.content) < 4000


def test_malformed_items_fail_alone(client):
    items = ["1", "null", '"{}"', "[]", '{"\\ud800":1}', build_body(FRP, fibre_type='"\\ud800"')]
    items.append('{"\\ud800":1,"\\ud800":2}')
    body = f'{{"items":[{",".join([*items, build_body(FRP)])}]}}'
    *invalid, valid = client.post(f"{FRP}/batch", content=body).json()["results"]
    assert [set(result) for result in invalid] == [{"error"}] * len(items)
    assert valid["admissible"]


def test_nesting_limit_is_exact_in_batch(client):
    def post_nested(depth):
        body = b'{"items":%b%b}' % (b"[" * (depth - 1), b"]" * (depth - 1))
        return client.post(f"{FRP}/batch", content=body)

    assert post_nested(MAX_DEPTH).status_code == 200
    for depth in MAX_DEPTH + 1, 5000:
        assert get_error(post_nested(depth))["type"] == "json_invalid"


@pytest.mark.parametrize(("element", "count"), [(b"[],", 250_000), (b"1.1,", 2_000_001)])
def test_too_many_elements_return_413(client, element, count):
    response = client.post(f"{FRP}/batch", content=b'{"items":[%b0]}' % (element * count))
    assert get_error(response, 413)["field"] == "body"


def test_characteristic_and_cube_strengths_are_converted(client):
    def predict_fr1(**strength):
        body = build_body(SFRC, ["fc_mpa"], **strength)
        return client.post(SFRC, content=body).json()["fr1_mpa"]

    expected = predict_fr1(fc_mpa="48")
    assert predict_fr1(fck_mpa="40") == predict_fr1(fc_cube_mpa="60") == expected
    assert predict_fr1(fc_mpa="40") != expected


def test_zero_dosage_and_distant_strips_have_no_effect(client):
    body = build_body(SFRC, ["dosage_kg_m3"], volume_fraction_pct="0")
    assert client.post(SFRC, content=body).json()["fr3_mpa"]["value"] == 0
    for spacing_mm in 300, 900:
        strips = {"strip_width_mm": 30, "clear_spacing_mm": spacing_mm}
        result = client.post(FRP, json=WRAP | strips).json()
        assert (result["confining_pressure_mpa"], result["strength_ratio"]["value"]) == (0, 1)


def test_byte_order_mark_and_any_content_type_are_accepted(client):
    body = json.dumps(MIX).encode("utf-8-sig")
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post(SFRC, content=body, headers=headers).json()["admissible"]


@pytest.mark.parametrize(
    ("query", "field", "error_type"),
    [
        ("include=curve", "include", "value_error"),
        ("verison=1", "verison", "extra_forbidden"),
        ("verison=", "verison", "extra_forbidden"),
        ("version=a&version=b", "version", "duplicate"),
        ("version=a&version=", "version", "duplicate"),
    ],
)
def test_invalid_query_parameter_is_named(client, query, field, error_type):
    error = get_error(client.post(f"{SFRC}?{query}", json=MIX))
    assert (error["field"], error["loc"], error["type"]) == (field, [field], error_type)


def test_unknown_route_and_method_have_documented_error_shape(client):
    assert get_error(client.get("/nowhere"), 404)["field"] == "path"
    assert get_error(client.get("/models/steel/report"), 404)["field"] == "name"
    response = client.request("GET", SFRC, json=MIX)
    assert (get_error(response, 405)["field"], response.headers["allow"]) == ("path", "POST")

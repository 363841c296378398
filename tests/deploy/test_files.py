"""The deployment files, each checked by the program or the schema that it is written for."""

import kubernetes_validate
import pytest
import yaml

import fibrecast
from fibrecast.app.settings import Settings
from tests.support.deployment import ROOT, load_compose_config, run_command
from tests.support.programs import find_program

DRAIN_SECONDS = Settings.model_fields["drain_seconds"].default


@pytest.fixture(scope="module")
def project():
    return load_compose_config("--profile", "train")


@pytest.fixture(scope="module")
def kubernetes_resources():
    return list(yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text()))


def list_published_ports(project):
    return [
        (name, port["host_ip"], port["published"])
        for name, service in project["services"].items()
        for port in service.get("ports", [])
    ]


def get_pod_variables(template):
    return {entry["name"]: entry.get("value") for entry in template["spec"]["containers"][0]["env"]}


def test_only_proxy_is_published_by_default_on_loopback(project):
    assert list_published_ports(project) == [("proxy", "127.0.0.1", "8000")]
    configured = load_compose_config(FIBRECAST_HOST="127.0.0.2", FIBRECAST_PORT="80")
    assert list_published_ports(configured) == [("proxy", "127.0.0.2", "80")]


def test_all_containers_are_hardened(project):
    assert project["networks"]["replicas"]["internal"]
    for name, service in project["services"].items():
        assert service["read_only"]
        assert service["cap_drop"] == ["ALL"]
        if name != "proxy":
            assert service.get("network_mode") == "none" or [*service["networks"]] == ["replicas"]


def test_replicas_mount_initialised_store_read_only(project):
    services = project["services"]
    for name in "api", "models", "train":
        (volume,) = services[name]["volumes"]
        assert (volume["source"], volume.get("read_only", False)) == ("store", name == "api")
        assert volume["target"] == services["api"]["environment"]["FIBRECAST_STORE"]
    assert services["api"]["depends_on"]["models"]["condition"] == "service_completed_successfully"
    assert int(services["api"]["stop_grace_period"].removesuffix("s")) > DRAIN_SECONDS


def test_training_service_needs_its_profile():
    assert load_compose_config()["services"].keys() == {"proxy", "api", "models"}


def test_all_settings_reach_replicas():
    names = Settings.model_fields.keys() - {"host", "port", "store"}
    variables = {f"FIBRECAST_{name.upper()}": name for name in names}
    environment = load_compose_config(**variables)["services"]["api"]["environment"]
    assert environment.items() >= variables.items()


def test_kubernetes_manifest_matches_schema_and_drain_time(kubernetes_resources):
    deployment, service = kubernetes_resources
    for resource in kubernetes_resources:
        kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)
    template = deployment["spec"]["template"]
    assert service["spec"]["selector"] == template["metadata"]["labels"]
    linger_seconds = int(get_pod_variables(template)["FIBRECAST_LINGER_SECONDS"])
    assert template["spec"]["terminationGracePeriodSeconds"] > linger_seconds + DRAIN_SECONDS


def test_kubernetes_image_has_the_package_version(kubernetes_resources):
    (container,) = kubernetes_resources[0]["spec"]["template"]["spec"]["containers"]
    assert container["image"] == f"fibrecast:{fibrecast.__version__}"


def test_scrape_annotation_names_metrics_port_that_service_omits(kubernetes_resources):
    deployment, service = kubernetes_resources
    template = deployment["spec"]["template"]
    scrape_port = template["metadata"]["annotations"]["prometheus.io/port"]
    assert scrape_port == get_pod_variables(template)["FIBRECAST_METRICS_PORT"]
    assert [port["targetPort"] for port in service["spec"]["ports"]] == ["http"]


def test_workflow_passes_actionlint():
    run_command(find_program("actionlint"), ".github/workflows/ci.yml", cwd=ROOT)


def test_scripts_pass_shellcheck():
    run_command(find_program("shellcheck"), ROOT / ".ci/run", *(ROOT / "scripts").iterdir())

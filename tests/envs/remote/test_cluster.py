"""Ray. It listens on every interface and probes for clouds, so it gets a network of its own."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import pytest
import yaml

from gui_gym import ConfigError
from gui_gym.controllers.machines import vms_in
from gui_gym.settings import load_settings

ROOT = Path(__file__).parents[3]
OWN_NETWORK = ("bwrap", "--dev-bind", "/", "/", "--unshare-net", "--unshare-pid", "--proc", "/proc")


def test_on_two_nodes(request, tmp_path):
    checks = Path(__file__).with_name("on_two_nodes.py")
    options = ["--full"] if request.config.getoption("--full") else []
    options += ["-p", "no:cacheprovider", "--basetemp", tmp_path / "checks"]
    command = [*OWN_NETWORK, "--die-with-parent", sys.executable, "-m", "pytest", checks, *options]
    result = subprocess.run(command, capture_output=True, text=True, timeout=1200)
    assert result.returncode == 0, result.stdout[-20_000:] + result.stderr[-5000:]


@pytest.mark.parametrize("key", ["url", "serial"])
def test_a_single_machine_is_refused_since_two_nodes_could_share_it(make, key):
    with pytest.raises(ConfigError, match="machines="):
        make("gui/WAA-notepad-v0", ray="auto", **{key: "127.0.0.1:5000"})


@pytest.mark.parametrize("cloud", ["aws", "azure"])
def test_the_cluster_files_fit_rays_schema_and_have_private_spot_workers(cloud):
    config = yaml.safe_load((ROOT / "training/clusters" / f"{cloud}.yaml").read_text())
    schema = Path(find_spec("ray").origin).with_name("autoscaler") / "ray-schema.json"
    jsonschema.validate(config, json.loads(schema.read_text()))
    assert config["provider"]["use_internal_ips"]
    for name, kind in config["available_node_types"].items():
        assert ("spot" in str(kind["node_config"]).lower()) == (name != config["head_node_type"])
        assert cloud != "aws" or "SecurityGroupIds" in kind["node_config"]


@pytest.mark.parametrize("cloud", ["aws", "azure"])
def test_a_waa_host_writes_a_machines_file_that_loads(cloud, tmp_path):
    config = yaml.safe_load((ROOT / "training/clusters" / f"{cloud}.yaml").read_text())
    [command] = config["available_node_types"]["waa_hosts"]["worker_setup_commands"]
    subprocess.run(["sh", "-c", command], env={"HOME": tmp_path}, check=True)
    [vm] = vms_in(load_settings(machines=tmp_path / "machines.yaml"))
    assert (vm.url, vm.can_be_restored) == ("http://127.0.0.1:5000", True)

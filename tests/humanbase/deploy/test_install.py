"""Installing and undoing, in a root folder of the test's own. Only commands on its files are really run."""

import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp

import pytest

from humanbase.benchmark.resources import SystemNeeds
from humanbase.deploy.deployment import PLACES, Deployment, Domain
from humanbase.deploy.plan import install_steps, undo_steps
from humanbase.deploy.readiness import missing_keys
from humanbase.deploy.system import System
from humanbase.errors import UserError
from humanbase.web.resources import WebResources
from tests.support.copies import states, tiny_site
from tests.support.participants import set_protocol
from tests.support.recording import all_bytes

pytestmark = pytest.mark.subprocess
WEB = SystemNeeds(["bubblewrap", "novnc", "chromium"], sandboxes=True)


class FreshServer(System):
    def __init__(self, root, name="debian", version="12"):
        super().__init__(root)
        self.root, self.me, self.processor = root, "root", "x86_64"
        self.ran, self.enabled, self.active, self.users, self.ports = [], set(), set(), set(), set()
        self.fails_at = None
        self.put("/etc/os-release", f'ID={name}\nVERSION_ID="{version}"\n')
        self.path("/run/systemd/system").mkdir(parents=True)
        if version == "24.04":
            self.put("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n")

    def put(self, path, text=""):
        self.path(path).parent.mkdir(parents=True, exist_ok=True)
        self.path(path).write_text(text)
        self.path(path).chmod(0o755)

    def listening_ports(self):
        return self.ports

    def succeeds(self, *command):
        return command[-1] in {"is-enabled": self.enabled, "is-active": self.active}.get(
            command[1], self.users
        )

    def run(self, step):
        if self.fails_at and self.fails_at in step.shown:
            raise UserError("It failed.")
        self.ran.append(step.shown)
        match list(map(str, step.command)):
            case ["install", "-D", *_, file] | ["rm", "-f", file, *_]:
                assert Path(file).is_relative_to(self.root)
                super().run(step)
            case ["env", _, "apt-get", *words]:
                for package, program in (("caddy", "caddy"), ("acl", "setfacl")):
                    if package in words:
                        self.put(f"/usr/bin/{program}")
                self.enabled |= {"caddy.service"} if "caddy" in words else set()
            case ["useradd", *_, name]:
                self.users.add(name)
            case ["systemctl", "enable", *units]:
                self.enabled |= set(units) - {"--now"}
                self.active |= set(units[1:]) if "--now" in units else set()
            case ["systemctl", "restart", *units]:
                self.active |= set(units)
            case ["systemctl", "disable", "--now", unit]:
                self.enabled.discard(unit)
                self.active.discard(unit)

    def do(self, steps):
        self.ran.clear()
        for step in steps:
            self.run(step)
        return "\n".join(self.ran)


@pytest.fixture
def deployment(study, tmp_path):
    return Deployment(
        study.folder, Domain("study.localhost"), "humanbase", 8000, tmp_path / "backups", 8, WEB
    )


@pytest.mark.parametrize(
    ("system", "processor", "does", "does_not"),
    [
        (("debian", "12"), "x86_64", ["bubblewrap novnc chromium"], ["curl", "apparmor"]),
        (
            ("ubuntu", "22.04"),
            "x86_64",
            ["google-chrome.deb", "novnc.tar", "caddy.list"],
            [" chromium", "apparmor"],
        ),
        (
            ("ubuntu", "24.04"),
            "x86_64",
            ["google-chrome.deb", "apparmor_parser"],
            [" chromium", "caddy.list"],
        ),
        (
            ("ubuntu", "24.04"),
            "aarch64",
            ["/opt/ms-playwright"],
            ["google-chrome", "novnc chromium"],
        ),
    ],
)
def test_each_system_is_set_up_once_and_undone(
    study, deployment, tmp_path, system, processor, does, does_not
):
    server = FreshServer(tmp_path / "root", *system)
    server.processor, before = processor, all_bytes(study.folder)
    ran = server.do(install_steps(server, deployment))
    assert [words for words in does if words not in ran] + [words for words in does_not if words in ran] == []
    assert ran.index("useradd") < ran.index("chown -R") < ran.index("systemctl restart")
    assert (
        server.enabled
        == server.active
        == {"humanbase.service", "humanbase-proxy.service", "humanbase-backup.timer"}
    )
    assert {name: server.read(place) for name, place in PLACES.items()} == deployment.files()

    installed = replace(deployment, needs=SystemNeeds(sandboxes=True))
    assert install_steps(server, installed) == []
    server.active.remove("humanbase.service")
    assert server.do(install_steps(server, installed)) == "systemctl enable --now humanbase.service"

    assert str(study.folder) not in server.do(undo_steps(server))
    assert (server.enabled, server.active, undo_steps(server)) == (set(), set(), [])
    left = {path.name for path in server.path("/etc").rglob("*") if path.is_file()}
    assert left <= {"os-release", "humanbase-caddy.list"}
    assert all_bytes(study.folder) == before


def test_a_change_that_was_cut_short_is_taken_up_again(deployment, tmp_path):
    server, deployment = FreshServer(tmp_path / "root"), replace(deployment, needs=SystemNeeds())
    server.do(install_steps(server, deployment))
    server.fails_at, moved = "restart", replace(deployment, domain=Domain("other.localhost"))
    with pytest.raises(UserError):
        server.do(install_steps(server, moved))
    server.fails_at = None
    ran = server.do(install_steps(server, moved))
    assert ("systemctl restart" in ran, "start humanbase-backup.service" in ran) == (True, False)


def test_nothing_of_anyone_elses_is_replaced(deployment, tmp_path):
    server = FreshServer(tmp_path / "root")
    server.ports = {443}
    with pytest.raises(UserError, match="listens on port 443"):
        install_steps(server, deployment)
    server.ports, server.enabled = set(), {"caddy.service"}
    with pytest.raises(UserError, match="Caddy's own service"):
        install_steps(server, deployment)
    server.enabled = set()
    server.do(install_steps(server, deployment))
    with pytest.raises(UserError, match="serves another study"):
        install_steps(server, replace(deployment, study=tmp_path))
    with pytest.raises(UserError, match="Only Debian and Ubuntu"):
        install_steps(FreshServer(tmp_path / "other", "fedora"), deployment)


def test_the_command_shows_its_steps_and_changes_nothing_unasked(study, cli, tmp_path, monkeypatch):
    server = FreshServer(tmp_path / "root")
    monkeypatch.setattr("humanbase.cli.commands.deploy.System", lambda: server)
    monkeypatch.setattr("humanbase.cli.commands.deploy._CERTIFICATE_SECONDS", 0)
    set_protocol(study, 'benchmarks = ["cfo"]')
    asked = cli("deploy", "--domain", "localhost", expect=1)
    assert ("Install caddy" in asked.stdout, "add --yes" in asked.stderr, server.ran) == (True, True, [])
    done = cli("deploy", "--domain", "localhost", "--yes", expect=1)
    assert "FAIL  server        It is not running" in done.stdout
    assert "humanbase.service" in server.active
    cli("deploy", "--undo", "--yes")
    assert server.active == set()

    (study.folder / "consent.md").unlink()
    server.ran.clear()
    assert "Nothing was changed" in cli("deploy", "--domain", "localhost", "--yes", expect=1).stderr
    assert server.ran == []


@pytest.mark.parametrize(
    "name", ["", "a b.localhost", "localhost {", "localhost/x", "localhost:0", "127.0.0.2"]
)
def test_only_a_domain_reaches_the_files(name):
    with pytest.raises(UserError):
        Domain.read(name)


def test_systemd_accepts_the_units_with_odd_names_and_containers(deployment, tmp_path, deployment_programs):
    odd = replace(deployment, study=tmp_path / 'Zoë\'s "50%z" $HOME \\x', needs=SystemNeeds(containers=True))
    for name, text in odd.files().items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    units = [tmp_path / name for name in PLACES if name != "Caddyfile"]
    verified = subprocess.run(
        ["systemd-analyze", "verify", *units], capture_output=True, text=True, check=False
    )
    # An unknown key is only a line of output.
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")


def test_sites_that_root_started_are_stopped_before_the_study_changes_hands(
    study, deployment, configure, cli, tmp_path
):
    def steps():
        needs = WebResources(None).system_needs(study)
        return install_steps(FreshServer(Path(mkdtemp(dir=tmp_path))), replace(deployment, needs=needs))

    configure(tiny_site(1))
    assert not [step for step in steps() if "sites down" in step.shown]
    cli("sites", "up")
    assert states(study) == ["clean"]
    stop, give = next(pair for pair in pairwise(steps()) if "sites down" in pair[0].shown)
    assert give.shown.startswith("chown")
    subprocess.run(stop.command, check=True)
    assert states(study) == []


def test_a_key_that_the_service_needs_must_be_in_its_own_file(deployment, tmp_path):
    server = FreshServer(tmp_path / "root")
    needing = replace(deployment, needs=SystemNeeds(keys=["ROLE_KEY", "JUDGE_KEY"]))
    (file := server.path("/etc/humanbase/environment")).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("# JUDGE_KEY=old\nROLE_KEY=set\n")
    (finding,) = missing_keys(server, needing)
    assert (finding.level, "write JUDGE_KEY=VALUE" in finding.text) == ("FAIL", True)

"""The Dockerfile's own steps, run without a container engine.

A directory replaces the image's file system, and a new environment of this machine's Python the
base image. Under root, the image's commands run as its user, who cannot write to root's files.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from dockerfile_parse import DockerfileParser
from uv import find_uv_bin

from tests.support.deployment import IS_ROOT, ROOT, copy_sources, run_command
from tests.support.programs import skip_outside_ci

NOBODY = 65534
IMAGE_PATH = re.compile(r"(?<![\w/.])/(opt|var|tmp)\b")


@dataclass
class Stage:
    """The configuration that a stage's steps have set."""

    env: dict[str, str]
    workdir: str = "/"
    user: str = "0:0"
    commands: dict[str, list[str]] = field(default_factory=dict)


class Image:
    """One target of the Dockerfile."""

    def __init__(self, directory, target):
        self._directory, self.root = directory, directory / "root"
        self._stage_definitions, self._built_stages = _parse_dockerfile(), {}
        self.stage = self._build_stage(target)
        (self.root / "tmp").mkdir(exist_ok=True)
        (self.root / "tmp").chmod(0o1777)

    def relocate_paths(self, text):
        """Return `text` with the image's absolute paths moved below `root`."""
        return IMAGE_PATH.sub(lambda path: f"{self.root}{path[0]}", text)

    def get_command(self, service):
        """Return the command of a service of docker-compose.yml."""
        entry = service.get("entrypoint") or self.stage.commands["ENTRYPOINT"]
        return [*entry, *(service.get("command") or self.stage.commands["CMD"])]

    def get_process_options(self, **env):
        """Return `subprocess` options for the image's user, directory and variables."""
        user = _get_user_options(*map(int, self.stage.user.split(":")))
        return {"env": self.stage.env | env, "cwd": self.stage.workdir, **user}

    def _build_stage(self, name):
        """Leave this stage's files in `root`, and a copy of them for later stages."""
        if name not in self._built_stages:
            parent, steps = self._stage_definitions[name]
            for source in re.findall(r"--from=(\S+)", str(steps)):
                self._build_stage(source)
            stage = (
                self._build_stage(parent)
                if parent in self._stage_definitions
                else self._create_base_stage(parent)
            )
            for instruction, value in steps:
                self._run_step(stage, instruction, value)
            _link_tree(self.root, self._directory / name)
            self._built_stages[name] = stage
        else:
            shutil.rmtree(self.root)
            _link_tree(self._directory / name, self.root)
        stage = self._built_stages[name]
        return replace(stage, env=stage.env.copy(), commands=stage.commands.copy())

    def _create_base_stage(self, reference):
        python = _find_python(re.fullmatch(r"python:([\d.]+)-slim", reference)[1])
        run_command(find_uv_bin(), "venv", "--seed", "--python", python, self.root / "usr/local")
        return Stage({"PATH": f"{self.root}/usr/local/bin:{os.defpath}"})

    def _run_step(self, stage, instruction, value):
        relocated = self.relocate_paths(value)
        match instruction:
            case "ENV":
                assignments = shlex.split(Template(relocated).substitute(stage.env))
                stage.env.update(word.split("=", 1) for word in assignments)
            case "WORKDIR":
                stage.workdir = relocated
                Path(relocated).mkdir(parents=True, exist_ok=True)
            case "USER":
                stage.user = value
            case "RUN":
                # Only root can chown. The inherited variables configure the package index.
                script = relocated if IS_ROOT else re.sub(r" -o \d+ -g \d+", "", relocated)
                run_command("/bin/sh", "-c", script, cwd=stage.workdir, env=os.environ | stage.env)
            case "COPY" if value == ". .":
                copy_sources(stage.workdir)
            case "COPY":
                name, source, target = re.fullmatch(r"--from=(\S+) /(\S+) /(\S+)", value).groups()
                _link_tree(self._directory / name / source, self.root / target)
            case "ENTRYPOINT" | "CMD" | "HEALTHCHECK":
                stage.commands[instruction] = json.loads(value[value.index("[") :])
            case _:
                assert instruction == "EXPOSE", f"{instruction} is not emulated"


@contextmanager
def build_image(target):
    with TemporaryDirectory() as directory:  # Other users cannot read pytest's `tmp_path`.
        Path(directory).chmod(0o755)
        yield Image(Path(directory), target)


def _parse_dockerfile():
    """Return each stage's parent and steps, by name."""
    definitions = {}
    with (ROOT / "Dockerfile").open("rb") as file:
        for line in DockerfileParser(fileobj=file).structure:
            if line["instruction"] == "FROM":
                parent, _, name = line["value"].split()
                definitions[name] = parent, []
            elif definitions and line["instruction"] != "COMMENT":
                definitions[name][1].append((line["instruction"], line["value"]))
    return definitions


def _find_python(version):
    """Return an interpreter that a non-root user can run."""
    for directory in os.get_exec_path():
        with suppress(OSError, subprocess.CalledProcessError):
            python = Path(directory, f"python{version}")
            options = _get_user_options(NOBODY, NOBODY)
            subprocess.run([python, "-c", ""], check=True, capture_output=True, **options)
            return python
    return skip_outside_ci(f"no python{version} on the PATH can be run by a non-root user")


def _get_user_options(user, group):
    return {"user": user, "group": group, "extra_groups": []} if IS_ROOT else {}


def _link_tree(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    run_command("cp", "--archive", "--link", source, target)

"""pip, with two hooks into its internals. With the single argument --trial, it verifies both hooks offline.

One rejects a dependency that a package names by URL, which pip would fetch and build regardless of its options.
The other verifies each wheel that hashes.json lists, since pip's own hash mode requires a hash for every package.
"""

import json
import os
import sys
import zipfile
from pathlib import Path

from pip._internal.cli.main import main
from pip._internal.exceptions import InstallationError
from pip._internal.req.req_install import InstallRequirement
from pip._internal.utils.hashes import Hashes
from pip._vendor.packaging.utils import canonicalize_name, parse_wheel_filename
from pip._vendor.packaging.version import Version

original_init = InstallRequirement.__init__
get_index_hashes = InstallRequirement.hashes
locked_hashes = {}
triggered_hooks = set()


def init_index_requirement(self, req, comes_from, *args, **options):
    if req is not None and req.url and isinstance(comes_from, InstallRequirement):
        triggered_hooks.add("url")
        raise InstallationError(f"{comes_from.name} depends on {req.name} by a URL. Only packages of the index are installed.")
    original_init(self, req, comes_from, *args, **options)


def get_locked_hashes(self, *args, **options):
    if self.link and self.link.is_wheel and (digests := locked_hashes.get(parse_wheel_filename(self.link.filename)[:2])):
        triggered_hooks.add("hash")
        return Hashes({"sha256": digests})
    return get_index_hashes(self, *args, **options)


def run_pip(arguments, hashes):
    for name, version, digests in hashes:
        locked_hashes.setdefault((canonicalize_name(name), Version(version)), []).extend(digests)
    return main(arguments)


def is_rejected(hook, metadata, hashes):
    """Returns whether `hook` stops the installation of a local wheel that has this additional metadata."""
    os.mkdir(hook)
    with zipfile.ZipFile(f"{hook}/{hook}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{hook}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {hook}\nVersion: 1\n{metadata}")
        wheel.writestr(f"{hook}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{hook}-1.dist-info/RECORD", "")
    options = ["--isolated", "--no-index", f"--find-links=./{hook}", "--target=packages", "--disable-pip-version-check"]
    return run_pip(["install", *options, hook], hashes) != 0 and hook in triggered_hooks


def run_trial():
    os.environ["PIP_CONFIG_FILE"] = os.devnull
    url_requirement = f"Requires-Dist: absent @ {Path('absent').absolute().as_uri()}\n"
    if is_rejected("url", url_requirement, []) and is_rejected("hash", "", [("hash", "1", ["0" * 64])]):
        print("The guard is in place.", file=sys.stderr)


InstallRequirement.__init__ = init_index_requirement
InstallRequirement.hashes = get_locked_hashes
if sys.argv[1:] == ["--trial"]:
    run_trial()
else:
    sys.exit(run_pip(sys.argv[1:], json.loads(Path("hashes.json").read_text())))

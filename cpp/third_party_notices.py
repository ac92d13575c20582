"""Writes the licence notices of the code that a wheel carries besides our own. CMake runs it.

usage: python third_party_notices.py OUTPUT XSIMD_HEADERS [OPENMP_LIBRARY ...]
"""

import re
import sys
from importlib import metadata
from pathlib import Path

# Where each runtime's package keeps its licence: on Red Hat and manylinux, on Debian, and in Homebrew.
RUNTIME_LICENCES = {
    "libgomp": [
        ["/usr/share/licenses/libgcc/COPYING3", "/usr/share/licenses/libgcc/COPYING.RUNTIME"],
        ["/usr/share/doc/libgomp1/copyright", "/usr/share/common-licenses/GPL-3"],
    ],
    "libomp": [["{prefix}/LICENSE.TXT"]],
}


def read(path):
    return Path(path).read_text(encoding="utf-8")


def pybind11_notice():
    try:
        files = metadata.files("pybind11") or []
    except metadata.PackageNotFoundError:
        return ""
    return "\n".join(read(file.locate()) for file in files if file.name == "LICENSE")


def xsimd_notice(headers):
    """The copy in pythran has no licence file. Its headers name the holders and the BSD 3-Clause terms, as ours."""
    comments = [
        comment
        for header in sorted(headers.rglob("*.hpp"))
        for comment in re.findall(r"/\*.*?\*/|(?:^[ \t]*//[^\n]*\n)+", read(header), re.DOTALL | re.MULTILINE)
        if "copyright" in comment.lower()
    ]
    distinct = {" ".join(re.findall(r"\w+", comment)): comment for comment in comments}
    own = read(Path(__file__).parents[1] / "LICENSE")
    return "\n\n".join([*distinct.values(), "BSD 3-Clause License", own[own.index("Redistribution") :]])


def runtime_notice(library, choices):
    for choice in choices:
        paths = [Path(path.format(prefix=library.parents[1])) for path in choice]
        if all(path.exists() for path in paths):
            return "\n".join(map(read, paths))
    return ""


output, headers, *libraries = map(Path, sys.argv[1:])
notices = {"pybind11": pybind11_notice(), "xsimd": xsimd_notice(headers)}
for library in libraries:
    if (name := library.name.split(".")[0]) in RUNTIME_LICENCES:
        notices[name] = runtime_notice(library, RUNTIME_LICENCES[name])
output.mkdir(parents=True, exist_ok=True)
for name, notice in notices.items():
    path = output / f"{name}.txt"
    if notice:
        path.write_text(notice, encoding="utf-8")
    else:
        path.unlink(missing_ok=True)
        print(f"Warning: found no licence of {name}. Add it before you publish this wheel.", file=sys.stderr)

"""python run.py bench public_data FOLDER [SET ...]

Downloads each source into FOLDER/sources, unless it is there already, and writes one subfolder for each set.
The sets keep their own licences, which `docs/figures.md` lists.
"""

import gzip
import json
import shutil
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from urllib.request import urlopen

import polars as pl

from benchmarks.public_data import choices, decisions, recordings
from benchmarks.public_data.decisions import Tables

GAZERE = "DFKI-Interactive-Machine-Learning/gazeRE-dataset", "d9fff6a1e8aa2e909b0dbf21e6a2104c4636d6db"
TASKVIS = "MarcWong/Scanpath_Analysis", "375d22b823fef8be6167bb8acbe214d0aa2f8586"
SCHULTE = "michaelschulte/InducingCognitiveProcesses", "56789996add94bdbee4c21820afca4bac3b60526"
REHDER = "ajwills72/sixproblems", "984b2373589f7e615fa11e1f54362f4fb6c5841b"
THOMAS = "athms/many-item-choice", "8c28ff4ec5bed3136047625cd31c9ddd7a7397ea"
ADSERP = "andyed/approach-retreat", "c2247851fef6ad5692c2a20f9d24dae734511b12"
LUND = "richardandersson/EyeMovementDetectorEvaluation", "74e1ffb9b23b0734b32dc0e5050b6cbabcf09283"
HOOGE = "dcnieho/humanFixationClassification", "005966509d888453e7b266af3fdf19fdaf9e9552"
CARR_FIXATIONS = "jwcarr/drift", "37d518a986207fb0ffb1bb0c736894f4d9d6c0bb", "data/fixations/sample.json"
CARR_PASSAGES = "jwcarr/drift", "0b8d90868fb1e521add1db790cce86442c5cf590", "data/passages.json"
PASCAL = "https://www.openml.org/api/v1/json/data/1044"


class Sources:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def download(self, url: str, name: str) -> Path:
        path = self._folder / name
        if not path.exists():
            print(f"Downloading {url}")
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{name}.part")
            with urlopen(url, timeout=60) as response, partial.open("wb") as file:
                shutil.copyfileobj(response, file)
            partial.replace(path)
        return path

    def file(self, repository: str, commit: str, path: str) -> Path:
        url = f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"
        return self.download(url, f"{commit[:12]}-{Path(path).name}")

    def tree(self, repository: str, commit: str) -> Path:
        """The folder of a whole repository."""
        folder = self._folder / f"{Path(repository).name}-{commit}"
        if not folder.exists():
            archive = self.download(f"https://github.com/{repository}/archive/{commit}.zip", f"{commit}.zip")
            with zipfile.ZipFile(archive) as files:
                files.extractall(self._folder / "unpacking")
            (self._folder / "unpacking" / folder.name).replace(folder)
        return folder

    def openml(self, url: str) -> Path:
        description = json.loads(self.download(url, "openml.json").read_bytes())
        return self.download(description["data_set_description"]["url"], "openml.arff")


def r_table(path: Path) -> pl.DataFrame:
    """The one data frame of an R file, with every cell as text."""
    import rdata

    frame = rdata.read_rds(path) if path.suffix.lower() == ".rds" else rdata.read_rda(path).popitem()[1]
    return pl.read_csv(frame.to_csv(index=False).encode(), infer_schema=False)


SETS: dict[str, Callable[[Sources], Tables]] = {
    "schulte": lambda get: decisions.schulte(r_table(get.file(*SCHULTE, "data/2_raw_clean.RDS"))),
    "rehder": lambda get: decisions.rehder(r_table(get.file(*REHDER, "data/rehder05tld.rda"))),
    "pascal": lambda get: decisions.pascal(get.openml(PASCAL)),
    "taskvis": lambda get: decisions.taskvis(get.tree(*TASKVIS) / "taskvis"),
    "thomas": lambda get: choices.thomas(
        get.file(*THOMAS, f"data/subject_files/sub-{person}_setsize-{size}_desc-gazes.csv")
        for person in choices.THOMAS_PEOPLE
        for size in (9, 16)
    ),
    "adserp": lambda get: choices.adserp(get.tree(*ADSERP) / "site/replay/data/trials"),
    "gazere-long": lambda get: recordings.gazere(get.tree(*GAZERE), "GoogleNQ"),
    "gazere-short": lambda get: recordings.gazere(get.tree(*GAZERE), "g-rel"),
    "lund": lambda get: recordings.lund(get.tree(*LUND)),
    "lund-60hz-noisy": lambda get: recordings.thinned_and_noisy(recordings.lund(get.tree(*LUND))),
    "hooge": lambda get: recordings.hooge(get.tree(*HOOGE) / "data"),
    "carr": lambda get: recordings.carr(get.file(*CARR_FIXATIONS), get.file(*CARR_PASSAGES)),
}


def write(tables: Tables, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        text = table.write_csv().encode()
        (folder / name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)


def main(arguments: list[str]) -> None:
    if not arguments or not set(arguments[1:]) <= SETS.keys():
        sys.exit(f"{__doc__}\nThe sets are {', '.join(SETS)}.")
    folder, failed = Path(arguments[0]), []
    for name in arguments[1:] or SETS:
        try:
            write(SETS[name](Sources(folder / "sources")), folder / name)
            print(f"Wrote {folder / name}")
        except OSError as error:
            failed.append(f"{name} could not be fetched: {error}")
    sys.exit("\n".join(failed) or 0)


if __name__ == "__main__":
    main(sys.argv[1:])

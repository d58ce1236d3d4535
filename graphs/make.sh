#!/bin/sh
# Makes every bundled graph again. Needs olg, and scikit-learn for its copy of the UCI digits.
set -eu
cd "$(dirname "$0")"
make() { olg make "$@" --force; }

python - <<'PYTHON'
from pathlib import Path

import networkx as nx

club = nx.karate_club_graph()
Path("karate.edges").write_text(
    "# Zachary's karate club, which split in two\n"
    "# W. W. Zachary (1977), from networkx's karate_club_graph, without its weights\n"
    "source,target\n" + "".join(f"{one},{other}\n" for one, other in club.edges)
)
Path("karate.labels").write_text(
    "vertex,label\n" + "".join(f"{member},{side}\n" for member, side in club.nodes(data="club"))
)
PYTHON

printf '# The worked example: the path a-b-c-d\nsource,target\na,b\nb,c\nc,d\n' >abcd.edges
printf 'vertex,label\na,yes\nb,yes\nc,yes\nd,no\n' >abcd.labels
printf 'a\nd\nc\n' | olg run abcd --trials - --learner c-proj --record abcd.jsonl --force
python tour.py

make barbell --size 10 --out two-cliques.edges --title "Two joined 10-cliques, where the cut-size bound bites"
make path --size 20 --out path.edges --title "A path of 20, cut in the middle"
make grid --rows 8 --columns 12 --out grid.edges --title "An 8 by 12 grid, left against right"
make k-out --size 6 --flip 0 --seed 1 --out k-out-6.edges --title "Six clusters of six, as in the paper's slides"
make k-out --size 26 --seed 1 --out k-out-26.edges --title "26 clusters of 26, with 2% of the labels flipped"
python incident.py

digits=$(python -c 'import sklearn; print(sklearn.__path__[0])')/datasets/data/digits.csv.gz
credit="
UCI Optical Recognition of Handwritten Digits, E. Alpaydin and C. Kaynak (1998), CC BY 4.0"
knn() { make knn "$digits" --label-column 65 --connect "$@"; }
knn --classes 3,8 --out digits-3-8.edges --title "Handwritten 3 against 8$credit"
knn --classes 5,8 --out digits-5-8.edges --title "Handwritten 5 against 8$credit"
knn --classes even=0+2+4+6+8,odd=1+3+5+7+9 --per-class 100 --out digits-even-odd.edges \
    --title "Handwritten digits, even against odd$credit"

"""The figures printed in the paper, in the order of its columns. None is its dash."""

CITATION = (
    "Shuai Zhang, Bo Yin and Yu Cheng, "
    "“Deep Reinforcement Learning for Scheduling in Multi-Hop Wireless Networks”"
)
SOLVERS = {"rl": "RL", "random": "Random", "greedy": "Greedy", "mwis": "MWIS", "mrc": "MRC"}

Printed = dict[str, tuple[str | None, ...]]

SECONDS: Printed = {
    "random-small": ("0.60", "1.14", "0.52", "0.58", "0.55"),
    "random-medium": ("3.19", "4.94", "3.41", "3.37", "3.43"),
    "random-large": ("21.55", None, "33.51", "28.26", "32.10"),
    "grid-small": ("0.66", "1.58", "0.69", "0.73", "0.95"),
    "grid-medium": ("2.84", "4.33", "3.85", "3.45", "3.84"),
    "grid-large": ("20.72", "41.59", "38.61", "33.80", "39.08"),
    "office": ("1.59", "1.84", "2.13", "1.74", "1.79"),
}
"""Table I."""

ITERATIONS: Printed = {
    "random-small": ("9.48 ± 10.42", "22.77 ± 11.09", "16.74 ± 12.31", "9.51 ± 7.35", "20.15 ± 10.12"),
    "random-medium": ("22.85 ± 14.15", "39.85 ± 11.52", "42.98 ± 13.84", "35.09 ± 16.74", "41.59 ± 13.08"),
    "random-large": ("71.55 ± 18.25", None, "94.51 ± 26.12", "87.50 ± 20.04", "96.10 ± 15.39"),
    "grid-small": ("10.75 ± 8.23", "19.32 ± 13.60", "18.40 ± 16.64", "14.33 ± 9.98", "17.44 ± 22.39"),
    "grid-medium": ("24.65 ± 13.87", "44.62 ± 12.60", "42.67 ± 20.11", "29.82 ± 17.81", "43.49 ± 17.37"),
    "grid-large": ("68.72 ± 16.86", "84.37 ± 22.13", "88.61 ± 23.46", "73.80 ± 22.10", "85.35 ± 16.05"),
    "office": ("28.20 ± 12.41", "48.82 ± 16.35", "48.95 ± 18.37", "33.17 ± 16.99", "47.47 ± 17.44"),
}
"""Table II."""

OBJECTIVES: Printed = {
    "random-large": ("69.0 ± 25.2", "54.5 ± 18.4", "62.7 ± 19.5", "68.4 ± 20.7", "56.2 ± 23.8"),
    "grid-large": ("80.1 ± 25.4", "75.1 ± 17.2", "69.7 ± 26.7", "80.9 ± 18.3", "73.7 ± 24.2"),
    "office": ("62.4 ± 24.7", "60.0 ± 23.6", "58.6 ± 25.0", "61.1 ± 21.1", "59.2 ± 21.3"),
}
"""Table III."""

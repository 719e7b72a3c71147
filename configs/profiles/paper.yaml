# The published method and matrices, for comparison. Use "default" for triage: these priors put
# a backdoor near the bottom and give file destruction almost no weight, even for ransomware.
name: paper
# One category per sample (the lightest when unknown), and yes/no evidence.
single_category: true
yes_from: 0.35
# The paper has no levels; these are ours.
thresholds: {medium: 1, high: 4, critical: 12}

activities: [banking-attack, abnormal-networking, anti-debugging, info-stealing, system-falsification, social-attack,
  propagation, hooking, boot-attack, system-summary, data-falsification, bypass]
activity_prior:
  matrix:
    - [1, 2.89, 2.09, 4.89, 6.92, 3.13, 1.92, 0.49, 0.23, 4.98, 4.91, 0.97]
    - [0.35, 1, 1.12, 3.17, 5.11, 2.08, 1.12, 0.38, 0.28, 3.71, 3.98, 1.04]
    - [0.48, 0.89, 1, 1.89, 4.94, 2.04, 0.89, 0.52, 0.27, 7.04, 4.91, 0.47]
    - [0.2, 0.32, 0.53, 1, 3.81, 1.93, 1.03, 0.34, 0.18, 2.98, 3.12, 0.52]
    - [0.14, 0.2, 0.2, 0.26, 1, 0.31, 0.18, 0.14, 0.13, 1.12, 1.04, 0.23]
    - [0.32, 0.48, 0.49, 0.52, 3.23, 1, 0.48, 0.18, 0.12, 3.04, 2.97, 0.35]
    - [0.52, 0.89, 1.12, 0.97, 5.56, 2.08, 1, 0.36, 0.19, 4.89, 4.97, 0.34]
    - [2.04, 2.63, 1.92, 2.94, 7.14, 5.56, 2.78, 1, 0.31, 8.98, 8.76, 4.89]
    - [4.35, 3.57, 3.7, 5.56, 7.69, 8.33, 5.26, 3.23, 1, 9.02, 9.12, 5.12]
    - [0.2, 0.27, 0.14, 0.34, 0.89, 0.33, 0.2, 0.11, 0.11, 1, 1.12, 0.23]
    - [0.2, 0.25, 0.2, 0.32, 0.96, 0.34, 0.2, 0.11, 0.11, 0.89, 1, 0.29]
    - [1.03, 0.96, 2.13, 1.92, 4.35, 2.86, 2.94, 0.2, 0.2, 4.35, 3.45, 1]

# "covers" files our further categories under the paper's nearest.
categories:
  - {name: ransomware, covers: [wiper]}
  - {name: worm, covers: [virus]}
  - {name: downloader}
  - {name: botnet, covers: [banker, miner]}
  - {name: rootkit}
  - {name: exploit}
  - {name: launcher}
  - {name: dropper}
  - {name: backdoor, covers: [stealer]}
  - {name: scareware, covers: [adware]}
category_matrix:
  - [1, 1.87, 7.89, 3.12, 3.92, 5.21, 6.18, 7.11, 7.97, 8.99]
  - [0.5348, 1, 6.88, 0.48, 2.12, 2.89, 4.11, 4.94, 5.91, 7.89]
  - [0.1267, 0.1453, 1, 0.11, 0.12, 0.18, 0.19, 0.21, 0.31, 2.06]
  - [0.3205, 2.0833, 9.0909, 1, 2.14, 3.11, 4.19, 5.14, 6.02, 7.08]
  - [0.2551, 0.4717, 8.3333, 0.4673, 1, 2.13, 2.93, 4.12, 5.11, 6.1]
  - [0.1919, 0.346, 5.5556, 0.3215, 0.4695, 1, 2.11, 3.13, 4.18, 4.87]
  - [0.1618, 0.2433, 5.2632, 0.2387, 0.3413, 0.4739, 1, 2.16, 3.86, 4.02]
  - [0.1406, 0.2024, 4.7619, 0.1946, 0.2427, 0.3195, 0.463, 1, 2.07, 3.12]
  - [0.1255, 0.1692, 3.2258, 0.1661, 0.1957, 0.2392, 0.2591, 0.4831, 1, 2.03]
  - [0.1112, 0.1267, 0.4854, 0.1412, 0.1639, 0.2053, 0.2488, 0.3205, 0.4926, 1]

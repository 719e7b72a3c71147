# For signatures that no rule names. CAPE attaches ATT&CK ids to the wrong signatures at times
# (T1486, encryption for impact, on a long sleep), so these stay weak and choose no category.

- id: unlisted-hooking
  activity: hooking
  strength: 0.35
  says: fires an unlisted signature for injection
  fallback:
    techniques: [T1055, T1620, T1014, T1203, T1068]
    categories: [injection, exploit, shellcode, rootkit]
    prefixes: [injection, exploit_, shellcode_]
  match: [injection_new, {value: new, technique: T1055}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-boot-attack
  activity: boot-attack
  strength: 0.35
  says: fires an unlisted signature for persistence
  fallback:
    techniques: [T1547, T1543, T1546, T1053, T1542, T1037, T1136, T1505, T1060, T1050, T1067]
    categories: [persistence, persistance, bootkit]
    prefixes: [persistence_, installs_]
  match: [persistence_new, {value: new, technique: T1547}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-data-falsification
  activity: data-falsification
  strength: 0.35
  says: fires an unlisted signature for destruction
  fallback:
    techniques: [T1485, T1486, T1490, T1561, T1565]
    categories: [ransomware, wiper]
    prefixes: [ransom]
  match: [ransom_new, {value: new, technique: T1485}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-info-stealing
  activity: info-stealing
  strength: 0.35
  says: fires an unlisted signature for theft
  fallback:
    techniques: [T1003, T1555, T1552, T1539, T1056, T1113, T1114, T1115, T1081, T1041]
    categories: [infostealer, keylogger, credential_access, credential_dumping]
    prefixes: [steal, credential_, keylog]
  match: [steal_new, {value: new, technique: T1003}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-banking-attack
  activity: banking-attack
  strength: 0.35
  says: fires an unlisted signature for browser or payment fraud
  fallback:
    techniques: [T1185, T1557]
    categories: [banker, banking, pos]
    prefixes: [bank]
  match: [bank_new, {value: new, technique: T1185}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-propagation
  activity: propagation
  strength: 0.35
  says: fires an unlisted signature for spreading
  fallback:
    techniques: [T1091, T1021, T1210, T1570, T1080]
    categories: [worm, lateral_movement]
    prefixes: [spreading_, lateral_]
  match: [spreading_new, {value: new, technique: T1091}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-social-attack
  activity: social-attack
  strength: 0.3
  says: fires an unlisted signature for deception
  fallback:
    techniques: [T1566, T1204, T1491]
    categories: [phishing]
    prefixes: [phish]
  match: [phish_new, {value: new, technique: T1566}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-anti-debugging
  activity: anti-debugging
  strength: 0.3
  says: fires an unlisted signature for anti-analysis
  fallback:
    techniques: [T1497, T1622]
    categories: [anti-vm, anti-sandbox, anti-debug, anti-analysis, anti-emulation]
    prefixes: [antianalysis_, anti_]
  match: [antianalysis_new, {value: new, technique: T1497}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-bypass
  activity: bypass
  strength: 0.3
  says: fires an unlisted signature for evasion
  fallback:
    techniques: [T1562, T1548, T1218, T1070, T1027, T1564, T1036, T1134, T1089, T1045]
    categories: [evasion, bypass, stealth, anti-av]
    prefixes: [stealth_, bypass_, evade_, uac_, hides_]
  match: [stealth_new, {value: new, technique: T1562}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-system-falsification
  activity: system-falsification
  strength: 0.25
  says: fires an unlisted signature for system changes
  fallback:
    techniques: [T1112, T1489, T1529, T1222]
    categories: [dropper, locker]
    prefixes: [modify_, modifies_, drops_]
  match: [modify_new, {value: new, technique: T1112}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-system-summary
  activity: system-summary
  strength: 0.25
  says: fires an unlisted signature for discovery
  fallback:
    techniques: [T1082, T1016, T1033, T1057, T1083, T1087, T1518, T1012]
    categories: [discovery, recon]
    prefixes: [recon_, discover]
  match: [recon_new, {value: new, technique: T1082}]
  ignore: [{value: new, technique: T1129}]

- id: unlisted-abnormal-networking
  activity: abnormal-networking
  strength: 0.25
  says: fires an unlisted signature for networking
  fallback:
    techniques: [T1071, T1095, T1105, T1568, T1571, T1573, T1090]
    categories: [network, c2, cnc]
    prefixes: [dns_, http_, c2_]
  match: [dns_new, {value: new, technique: T1071}]
  ignore: [{value: new, technique: T1129}]

# API calls. With its arguments a call can be evidence; by name alone it is only a hint, since
# installers call the same functions. These rules also give the activity sequence that is learnt.

- id: writes-other-process
  # A process's handle to itself is -1. Windows itself writes to each child that it starts.
  activity: hooking
  strength: 0.15
  hint: true
  says: writes into another process
  attack: [T1055]
  calls: [WriteProcessMemory, NtWriteVirtualMemory]
  where: {process_handle: {unlike: [0xffffffff*]}}
  match: [{value: WriteProcessMemory, process_handle: '0x000000e0'}]
  ignore: [{value: WriteProcessMemory, ProcessHandle: '0xffffffff'}, WriteProcessMemory]
- id: thread-in-other-process
  activity: hooking
  strength: 0.6
  says: creates a thread in another process
  attack: [T1055]
  calls: [CreateRemoteThread, CreateRemoteThreadEx, RtlCreateUserThread, NtCreateThreadEx]
  where: {process_handle: {unlike: [0xffffffff*]}}
  match: [{value: CreateRemoteThread, ProcessHandle: '0x00000068'}]
  ignore: [{value: CreateRemoteThread, ProcessHandle: '0xffffffffffffffff'}]
- id: unmaps-other-process
  activity: hooking
  strength: 0.75
  says: empties another process to run its own code there
  attack: [T1055.012]
  calls: [NtUnmapViewOfSection]
  requires: sets-thread-context
  where: {process_handle: {unlike: [0xffffffff*]}}
  match: [{value: NtUnmapViewOfSection, process_handle: '0x0000012c'}]
  ignore: [{value: NtUnmapViewOfSection, process_handle: '0xffffffff'}]
- id: sets-thread-context
  activity: none
  calls: [NtSetContextThread, SetThreadContext]
  match: [NtSetContextThread]
  ignore: [NtGetContextThread]
- id: global-keyboard-hook
  # Hook 13 is WH_KEYBOARD_LL, which sees every program's keys.
  activity: info-stealing
  strength: 0.5
  says: hooks the keyboard of the whole desktop
  attack: [T1056.001]
  calls: [SetWindowsHookEx]
  where: {hook_identifier: {like: ['13']}}
  match: [{value: SetWindowsHookExW, hook_identifier: '13'}]
  ignore: [{value: SetWindowsHookExW, hook_identifier: '5'}]
- id: call-injection
  activity: hooking
  strength: 0.15
  hint: true
  says: calls functions that injectors use
  attack: [T1055]
  calls: [WriteProcessMemory, NtWriteVirtualMemory, CreateRemoteThread, CreateRemoteThreadEx, RtlCreateUserThread,
    NtSetContextThread, NtQueueApcThread]
  match: [WriteProcessMemory]
  ignore: [NtClose]
- id: call-process-memory
  activity: hooking
  strength: 0.04
  hint: true
  says: reads or reprotects process memory
  calls: [ReadProcessMemory, NtReadVirtualMemory, NtGetContextThread, NtSuspendThread, NtProtectVirtualMemory,
    VirtualProtectEx]
  match: [ReadProcessMemory]
  ignore: [NtClose]
- id: call-window-hook
  activity: hooking
  strength: 0.05
  hint: true
  says: installs a window hook
  calls: [SetWindowsHookEx]
  match: [SetWindowsHookEx]
  ignore: [NtClose]
- id: call-service
  activity: boot-attack
  strength: 0.12
  hint: true
  says: creates or starts a service
  calls: [CreateService, StartService, NtLoadDriver, NetUserAdd]
  match: [CreateService]
  ignore: [NtClose]
- id: call-copy
  activity: propagation
  strength: 0.08
  hint: true
  says: copies files
  calls: [CopyFile, CopyFileEx]
  match: [CopyFile]
  ignore: [NtClose]
- id: call-shares
  activity: propagation
  strength: 0.12
  hint: true
  says: lists shares or machines
  attack: [T1135]
  calls: [NetShareEnum, NetServerEnum, WNetOpenEnum, WNetEnumResource, WNetAddConnection2]
  match: [NetShareEnum]
  ignore: [NtClose]
- id: call-encrypt
  activity: data-falsification
  strength: 0.06
  hint: true
  says: encrypts data
  calls: [CryptEncrypt, BCryptEncrypt]
  match: [CryptEncrypt]
  ignore: [NtClose]
- id: call-change-files
  activity: data-falsification
  strength: 0.03
  hint: true
  says: deletes or moves files
  calls: [DeleteFile, NtDeleteFile, MoveFileWithProgress, MoveFileWithProgressTransacted, RemoveDirectory,
    SetEndOfFile]
  match: [DeleteFile]
  ignore: [NtClose]
- id: call-secrets
  activity: info-stealing
  strength: 0.12
  hint: true
  says: decrypts stored secrets or reads the screen
  calls: [CryptUnprotectData, CredEnumerate, CredRead, GetClipboardData, BitBlt]
  match: [CryptUnprotectData]
  ignore: [NtClose]
- id: call-keys
  activity: info-stealing
  strength: 0.05
  hint: true
  says: polls the keyboard
  calls: [GetAsyncKeyState, GetKeyState, GetKeyboardState]
  match: [GetAsyncKeyState]
  ignore: [NtClose]
- id: call-certificates
  activity: banking-attack
  strength: 0.05
  hint: true
  says: opens certificate stores or proxy settings
  calls: [CertOpenSystemStore, CertCreateCertificateContext, CertControlStore, InternetSetOption]
  match: [CertOpenSystemStore]
  ignore: [NtClose]
- id: call-dialog
  activity: social-attack
  strength: 0.02
  hint: true
  says: shows a message
  calls: [MessageBoxTimeout]
  match: [MessageBoxTimeout]
  ignore: [NtClose]
- id: call-connect
  activity: abnormal-networking
  strength: 0.1
  hint: true
  says: connects to other machines
  calls: [connect, ConnectEx, WSAConnect, send, sendto, WSASend, WSASendTo, InternetConnect, InternetOpenUrl,
    HttpOpenRequest, HttpSendRequest, InternetReadFile, WinHttpConnect, WinHttpSendRequest, URLDownloadToFile]
  match: [connect]
  ignore: [NtClose]
- id: call-resolve
  activity: abnormal-networking
  strength: 0.06
  hint: true
  says: resolves names or opens sockets
  calls: [getaddrinfo, GetAddrInfo, gethostbyname, DnsQuery_, socket, WSASocket, bind, listen, InternetOpen]
  match: [getaddrinfo]
  ignore: [NtClose]
- id: call-debugger
  activity: anti-debugging
  strength: 0.03
  hint: true
  says: checks for a debugger or a window
  calls: [IsDebuggerPresent, CheckRemoteDebuggerPresent, OutputDebugString, FindWindow, FindWindowEx]
  match: [IsDebuggerPresent]
  ignore: [NtClose]
- id: call-sleep
  activity: anti-debugging
  strength: 0.03
  hint: true
  says: sleeps
  calls: [NtDelayExecution]
  match: [NtDelayExecution]
  ignore: [NtClose]
- id: call-privileges
  activity: bypass
  strength: 0.04
  hint: true
  says: adjusts privileges, file times or attributes
  calls: [LookupPrivilegeValue, AdjustTokenPrivileges, SetFileTime, SetFileAttributes]
  match: [LookupPrivilegeValue]
  ignore: [NtClose]
- id: call-decode
  activity: bypass
  strength: 0.06
  hint: true
  says: decrypts or decompresses data
  calls: [RtlDecompressBuffer, CryptDecrypt]
  match: [RtlDecompressBuffer]
  ignore: [NtClose]
- id: call-run
  activity: system-falsification
  strength: 0.08
  hint: true
  says: starts other programs
  calls: [CreateProcess, CreateProcessInternal, NtCreateUserProcess, ShellExecuteEx, WinExec]
  match: [CreateProcess]
  ignore: [NtClose]
- id: call-registry
  activity: system-falsification
  strength: 0.04
  hint: true
  says: changes the registry or services
  calls: [RegSetValueEx, NtSetValueKey, RegDeleteValue, RegDeleteKey, NtDeleteKey, NtDeleteValueKey, ControlService,
    DeleteService]
  match: [RegSetValueEx]
  ignore: [NtClose]
- id: call-write
  activity: system-falsification
  strength: 0.02
  hint: true
  says: writes files
  calls: [NtWriteFile]
  match: [NtWriteFile]
  ignore: [NtClose]
- id: call-list-processes
  activity: system-summary
  strength: 0.1
  hint: true
  says: lists processes, services or adapters
  attack: [T1057]
  calls: [CreateToolhelp32Snapshot, Process32First, Process32Next, EnumServicesStatus, GetAdaptersInfo,
    GetAdaptersAddresses, IWbemServices_ExecQuery]
  match: [CreateToolhelp32Snapshot]
  ignore: [NtClose]
- id: call-system-details
  activity: system-summary
  strength: 0.03
  hint: true
  says: reads system details
  calls: [GetComputerName, GetUserName, GetUserNameEx, GetSystemInfo, GetNativeSystemInfo, GlobalMemoryStatus,
    GlobalMemoryStatusEx, GetDiskFreeSpace, GetDiskFreeSpaceEx, GetVolumeNameForVolumeMountPoint,
    NtQuerySystemInformation]
  match: [GetComputerName]
  ignore: [NtClose]

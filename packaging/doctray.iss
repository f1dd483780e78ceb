; Installs for one user, with no administrator. for_windows.py defines Version, Frozen and OpenWith.

[Setup]
AppId=app.doctray
AppName=DocTray
AppVersion={#Version}
PrivilegesRequired=lowest
DefaultDirName={autopf}\DocTray
DisableDirPage=yes
DisableProgramGroupPage=yes
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
MinVersion=10.0.17763
ChangesAssociations=yes
UninstallDisplayIcon={app}\doctray-gui.exe
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An older version's libraries must not mix with this one's.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\DocTray"; Filename: "{app}\doctray-gui.exe"

[Registry]
Root: HKCU; Subkey: "Software\Classes\DocTray.Document"; ValueType: string; ValueData: "Document"; Flags: uninsdeletekey
Root: HKCU; Subkey: "Software\Classes\DocTray.Document\Application"; ValueType: string; ValueName: "ApplicationName"; ValueData: "DocTray"
Root: HKCU; Subkey: "Software\Classes\DocTray.Document\shell\open\command"; ValueType: string; ValueData: """{app}\doctray-gui.exe"" ""%1"""
; DocTray writes this value when asked to start at login.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueType: none; ValueName: "DocTray"; Flags: uninsdeletevalue dontcreatekey
#include OpenWith

[Run]
Filename: "{app}\doctray-gui.exe"; Description: "Start DocTray"; Flags: postinstall nowait skipifsilent

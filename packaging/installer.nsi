; The Windows installer, from the bundle in dist/gridlens: makensis packaging/installer.nsi
; It installs for the current user, and so needs no administrator.
Target amd64-unicode
!include LogicLib.nsh
!searchparse /file "../pyproject.toml" 'version = "' VERSION '"'
!define CLASSES "Software\Classes"
!define PROJECT "GridLens.Project"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\GridLens"

Name "GridLens ${VERSION}"
OutFile "../dist/gridlens-${VERSION}-windows-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\GridLens"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
XPStyle on

Page directory
Page instfiles
UninstPage uninstConfirm
UninstPage instfiles

; Only what the bundle holds is deleted, since the folder may have the user's files too.
!macro RemoveProgram
    ${Do}
        ClearErrors
        Delete "$INSTDIR\gridlens.exe"
        Delete "$INSTDIR\gridlens-batch.exe"
        ${IfNotThen} ${Errors} ${|} ${ExitDo} ${|}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "Close GridLens to go on." /SD IDCANCEL IDCANCEL`
            Abort
        ${EndIf}
    ${Loop}
    ${If} ${FileExists} "$INSTDIR\_internal\gridlens\*.*"
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "../dist/gridlens/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut /NoWorkingDir "$SMPROGRAMS\GridLens.lnk" "$INSTDIR\gridlens.exe"

    WriteRegStr HKCU "${CLASSES}\.gridlens" "" "${PROJECT}"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}" "" "GridLens project"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\DefaultIcon" "" "$INSTDIR\gridlens.exe,0"
    WriteRegStr HKCU "${CLASSES}\${PROJECT}\shell\open\command" "" '"$INSTDIR\gridlens.exe" "%1"'
    !insertmacro AnnounceFileTypes

    WriteRegStr HKCU "${ENTRY}" DisplayName "GridLens"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\gridlens.exe"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\GridLens.lnk"

    DeleteRegKey HKCU "${CLASSES}\.gridlens"
    DeleteRegKey HKCU "${CLASSES}\${PROJECT}"
    DeleteRegKey HKCU "${ENTRY}"
    !insertmacro AnnounceFileTypes
SectionEnd

# Checks added to Windows Agent Arena's tasks, by task name. docs/task-files.md gives the syntax.
# A model wrote them from the tasks' text, for English Windows 11. None has been run on Windows.
# No milestone may come true by itself, as one would for a window that the set-up opens.

chrome/030eeff7-b492-4218-b312-701ec99ee0cc-wos:
  milestones:
    - &chrome-settings {name: Settings is open, window: '^Settings.*Google Chrome$', sticky: true}
    - {name: the cookie settings are open, window: '(cookies|Tracking Protection).*Google Chrome$', sticky: true}
chrome/2ae9ba84-3a0d-4d4c-8338-3a1478dc5fe3-wos:
  milestones: [*chrome-settings]
chrome/44ee5668-ecd5-4366-a6ce-c1c9b8d4e938-wos:
  milestones:
    - {name: History is open, window: '^History.*Google Chrome$', sticky: true}
  success: {getter: {type: history}, matches: nytimes\.com}  # Other sites stay.
chrome/480bcfea-d68f-4aaa-a0a9-2589ef319381-wos:
  milestones:
    - {name: Experiments is open, window: '^Experiments.*Google Chrome$', sticky: true}
chrome/9656a811-9b5b-4ddf-99c7-5117bcef0626-wos:
  milestones:
    - *chrome-settings
    - {name: the security settings are open, window: '^Settings\W+Security.*Google Chrome$', sticky: true}
chrome/99146c54-4f37-4ab8-9327-5f3291665e1e-wos:
  milestones:
    - *chrome-settings
    - {name: the site data settings are open, window: 'site data.*Google Chrome$', sticky: true}
chrome/a96b564e-dbe9-42c3-9ccf-b4498073438a-wos:
  milestones:
    - {name: the discussions are open, getter: {type: active_url_from_accessTree}, matches: '^https://discussions\.flightaware\.com/'}
chrome/af630914-714e-4a24-a7bb-f9af687d3b91-wos:
  milestones:
    - *chrome-settings
    - {name: the appearance settings are open, window: '^Settings\W+(Appearance|Customi[sz]e fonts).*Google Chrome$', sticky: true}
  success: {getter: {type: chrome_font_size}, metric: check_edge_font_size, rules: {type: range, min: 24, max: 99999}}
chrome/b070486d-e161-459b-aa2b-ef442d973b92-wos:
  milestones:
    - {name: a page on Tamiflu is open, getter: {type: active_url_from_accessTree}, matches: '(?i)drugs\.com/.*tamiflu'}
chrome/bb5e4c0d-f964-439c-97b6-bdb9747de3f4-wos:
  milestones:
    - *chrome-settings
    - {name: the search settings are open, window: '^Settings\W+.*search engine.*Google Chrome$', sticky: true}

clock/02F10F89-7171-4D37-8550-A00BA8930CDF-WOS:
  milestones:
    - {name: a timer of 3 hours is set, shows: '\b3 hours 0 minutes 0 seconds'}
clock/02F10F89-7171-4D37-8550-A00BA8930CDF-2-WOS:
  milestones:
    - {name: a timer of 30 minutes is set, shows: '\b0 hours 30 minutes 0 seconds'}
clock/91A30BE9-0E11-4374-8D43-41D4D097080A-WOS:
  milestones:
    - {name: Munich is looked up, shows: '(?i)munich', sticky: true}
    - {name: the city is found, shows: 'Munich, Germany'}
clock/91A30BE9-0E11-4374-8D43-41D4D097080A-WOS-2:
  milestones:
    - {name: Kyoto is looked up, shows: '(?i)kyoto', sticky: true}
    - {name: the city is found, shows: 'Kyoto, Japan'}

file_explorer/016c9a9d-f2b9-4428-8fdb-f74f4439ece6-WOS:
  milestones:
    - {name: the list is made, file: Pictures/png_files.txt}
    - {name: a picture is listed, file: Pictures/png_files.txt, matches: '^cs-\S+\.png'}
  guards:
    - {name: the pictures are kept, all: [{file: Pictures/cs-black-000.png}, {file: Pictures/cs-gray-7f7f7f.png}, {file: Pictures/cs-white-fff.png}]}
file_explorer/0c9dda13-428c-492b-900b-f48562111f93-WOS:
  milestones:
    - {name: Archive is made, folder: Documents/Archive}
    - {name: Doc01 is in it, file: Documents/Archive/Doc01.docx}
    - {name: Doc02 is in it, file: Documents/Archive/Doc02.docx}
  success: [{file: Documents/Archive/Doc01.docx}, {file: Documents/Archive/Doc02.docx}]
file_explorer/1876fe7f-6fdc-5dd6-c9e0-237d4c8411f0-WOS:
  success: {not: {folder: Desktop/MyFolder}}
file_explorer/2d292a2d-686b-4e72-80f7-af6c232b1258-WOS:
  milestones:
    - {name: the report is made, file: Desktop/report.txt}
  success: {not: {file: Desktop/report.txt, contains: example.txt}}
file_explorer/5316686e-5688-4115-be24-052037df599f-WOS:
  milestones:
    - {name: Folder Options is open, window: '^(Folder|File Explorer) Options$', sticky: true}
    - {name: hidden files are shown, registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\Advanced\Hidden', equals: 1}
    - {name: system files are shown, registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\Advanced\ShowSuperHidden', equals: 1}
  success: {registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\Advanced\ShowSuperHidden', equals: 1}
file_explorer/ac46b5cb-616a-46e0-b287-9628fd0dab06-WOS:
  milestones:
    - {name: the file has arrived, file: OldDownloads/Test/example.txt}
file_explorer/b0c9dac6-52ba-4937-aabb-b0abdc2a8138-WOS:
  milestones:
    - {name: 7-Zip's dialog is open, window: '^Add to Archive$', sticky: true}
    - {name: the archive is made, file: Desktop/OldProjects.7z}
file_explorer/b12921b2-8772-4667-a960-067309906dd4-WOS:
  milestones:
    - {name: the folder's properties are open, window: '^(Vacation Photos Properties|Network access|Permissions for Vacation Photos)$', sticky: true}
file_explorer/b12b2d3a-7da1-4aeb-97cc-6026d3975210-WOS:
  milestones:
    - {name: the empty folder is gone, not: {folder: Downloads/ToDoLists}}
  guards:
    - name: the folders with files are kept
      all:
        - {file: Downloads/Photos/HelloWorld1.txt, changed: false}
        - {file: Downloads/GroceryList/HelloWorld1.txt, changed: false}
file_explorer/b8ab0ae1-d2b4-4e6f-b609-df7d76b456d7-WOS:
  milestones:
    - {name: a copy is in Documents, folder: Documents, matches: '^example.*\.txt$'}
  success: {file: Desktop/example.txt, changed: false}
file_explorer/e27984c7-968c-48d7-b2c3-6e45cdcc5249-WOS:
  milestones:
    - {name: the file's properties are open, window: '^secret(\.txt)? Properties$', sticky: true}
file_explorer/f934d80d-84d2-4b46-953c-89f77b5a709a-WOS:
  milestones:
    - {name: the Recycle Bin is open, window: '^Recycle Bin', sticky: true}

libreoffice_calc/0a2e43bf-b26c-4631-a966-af9dfa12c9e5-WOS:
  milestones:
    - &chart {name: the chart wizard is open, window: '^Chart (Wizard|Type)', sticky: true}
libreoffice_calc/0acbd372-ca7a-4507-b949-70673120190f-WOS:
  milestones:
    - {name: the header is typed, shows: '^Net Income$'}
    - {name: Format Cells is open, window: '^Format Cells$', sticky: true}
libreoffice_calc/0cecd4f3-74de-457b-ba94-29ad6b5dafb6-WOS:
  milestones:
    - {name: the first sheet is renamed, shows: '^LARS Resources$'}
    - {name: its copy is named, shows: '^LARS Resources \(Backup\)$'}
    - {name: the second sheet is renamed, shows: ' \(Offline\)$'}
libreoffice_calc/1d17d234-e39d-4ed7-b46f-4417922a4e7c-WOS:
  milestones:
    - {name: the title is typed, shows: '^Investment Summary$'}
    - {name: the first header is typed, shows: '^High Interest Rate$'}
    - {name: the second header is typed, shows: '^Low Interest Rate$'}
libreoffice_calc/1de60575-bb6e-4c3d-9e6a-2fa699f9f197-WOS:
  milestones:
    - &pivot {name: the pivot table's layout is open, window: '^Pivot Table Layout$', sticky: true}
libreoffice_calc/1e8df695-bd1b-45b3-b557-e7d599cf7597-WOS:
  milestones:
    - {name: the header is typed, shows: '^Profit$'}
libreoffice_calc/21ab7b40-77c2-4ae6-8321-e00d3a086c73-WOS:
  milestones:
    - {name: the header is typed, shows: '^Period Rate \(%\)$'}
libreoffice_calc/30e3e107-1cfb-46ee-a755-2cd080d7ba6a-WOS:
  milestones:
    - {name: the title is typed, shows: '^Demographic Profile$'}
    - *pivot
libreoffice_calc/39aa4e37-dc91-482e-99af-132a612d40f3-WOS:
  milestones:
    - {name: Rename Sheet is open, window: '^Rename Sheet$', sticky: true}
    - {name: the name is typed, shows: '^LARS_Science_Assessment$'}
libreoffice_calc/5d353deb-c4b0-4126-a99e-5490817b48cb-WOS:
  milestones:
    - {name: the sheet is named, shows: '^Indicator Summary$'}
    - *chart
libreoffice_calc/5f8601f8-6e90-4d2c-91bb-eb5836ad1d5c-WOS:
  milestones: [*pivot, *chart]
libreoffice_calc/9ed02102-6b28-4946-8339-c028166e9512-WOS:
  milestones: [*pivot, *chart]

libreoffice_writer/0810415c-bde4-4443-9047-d5f70165a697-WOS:
  milestones:
    - &paragraph {name: Paragraph is open, window: '^Paragraph$', sticky: true}
libreoffice_writer/0a0faba3-5580-44df-965d-f562a99b291c-WOS:
  milestones: [*paragraph]
libreoffice_writer/41c621f7-3544-49e1-af8d-dafd0f834f75-WOS:
  milestones:
    - {name: Find and Replace is open, window: '^Find (and|&) Replace$', sticky: true}
libreoffice_writer/4bcb1253-a636-4df4-8cb0-a35c04dfef31-WOS:
  milestones:
    - {name: the export is begun, window: '^(PDF Options|Export)$', sticky: true}
libreoffice_writer/936321ce-5236-426a-9a20-e0e3c5dc536f-WOS:
  milestones:
    - {name: Convert Text to Table is open, window: '^Convert Text to Table$', sticky: true}
libreoffice_writer/f178a4a9-d090-4b56-bc4c-4b72a61a035d-WOS:
  milestones:
    - {name: Options is open, window: '^Options\b', sticky: true}
    - {name: Basic Fonts is open, window: '^Options.*Basic Fonts', sticky: true}

microsoft_paint/15f8de6e-3d39-40e4-af17-bdbb2393c0d9-WOS:
  milestones:
    - {name: a new picture is open, window: '^Untitled - Paint$'}
microsoft_paint/3544ac9a-6aee-4a0b-a203-bc7b59b272b6-WOS:
  milestones:
    - &save-as {name: Save As is open, window: '^Save As$', sticky: true}
microsoft_paint/44dbac63-32bf-4cd2-81b4-ad6803ec812d-WOS:
  milestones:
    - {name: the width is typed, element: {value: '800'}, sticky: true}
    - {name: the status bar shows the size, shows: '\b800\s*[x×]\s*600\s*px'}

msedge/004587f8-6028-4656-94c1-681481abbc9c-wos:
  milestones:
    - &edge-settings {name: Settings is open, window: '^Settings.*Microsoft\W*Edge$', sticky: true}
msedge/1376d5e7-deb7-471a-9ecc-c5d4e155b0c8-wos:
  success: {getter: {type: history_for_edge}, matches: nytimes\.com}  # Other sites stay.
msedge/1a1ec621-b675-4099-96a9-f702dc27afb4-wos:
  milestones: [*edge-settings]
msedge/1c9d2c6c-ae4b-4359-9a93-9d3c42f48417-wos:
  milestones: [*edge-settings]
msedge/2acd62b4-a2ab-44a7-a7e3-f5227bbd8324-wos:
  milestones: [*edge-settings]
msedge/58f493b5-5a96-4450-99ca-7cebe144c7e5-wos:
  milestones:
    - *edge-settings
    - {name: the folder picker is open, window: '^Location$', sticky: true}
msedge/5b46f4a4-1a78-4860-ad92-76e051fa7efc-wos:
  milestones: [*edge-settings]
msedge/98cfcec4-c74e-4faa-b70d-664fb0a1d457-wos:
  milestones: [*edge-settings]
msedge/b27399ae-e91a-4055-9406-472372e0f5c7-wos:
  milestones:
    - {name: the site is open, window: 'PWA ?Builder', sticky: true}
msedge/ccb22f83-0831-4655-b557-225144b70c71-wos:
  milestones: [*edge-settings]

notepad/366de66e-cbae-4d72-b042-26390db2b145-WOS:
  milestones:
    - {name: the text is typed, any: [{shows: 'This is a draft\.'}, {file: Documents/draft.txt, contains: This is a draft.}]}
    - *save-as
notepad/a7d4b6c5-569b-452e-9e1d-ffdb3d431d15-WOS:
  milestones:
    - {name: the large file is open, window: '^\*?largefile.*Notepad$', sticky: true}
    - {name: a number is saved, file: Documents/example_count.txt, matches: '\A\s*\d+\s*\Z'}

settings/37e10fc4-b4c5-4b02-a65c-bfae8bc51d3f-wos:
  milestones:
    - {name: the notification settings are open, shows: '^Notifications from apps and other senders$', sticky: true}
settings/46adf721-2949-4426-b069-010b7c128d8f-wos:
  milestones:
    - {name: the night light settings are open, shows: '^Schedule night light', sticky: true}
    - {name: a schedule is on, getter: {type: night_light_state}, contains: 'True'}
    - {name: it starts at 7 PM, getter: {type: night_light_state}, contains: '07:00 PM'}
settings/9504989a-0d6e-4017-aefb-d359f6c752aa-wos:
  milestones:
    - {name: the time settings are open, shows: '^Set time zone automatically', sticky: true}
    - {name: the zone is set, registry: 'HKLM\SYSTEM\CurrentControlSet\Control\TimeZoneInformation\TimeZoneKeyName', equals: Pacific Standard Time}
settings/a659b26e-4e31-40c1-adaf-34742b6c44ac-wos:
  milestones:
    - {name: the background settings are open, shows: '^Personali[sz]e your background', sticky: true}
settings/e8f68f22-1f6a-4cba-a97a-ac611bb4c67b-wos:
  milestones:
    - {name: Storage Sense is on, registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\StorageSense\Parameters\StoragePolicy\01', equals: 1}
    - {name: it runs weekly, registry: 'HKCU\Software\Microsoft\Windows\CurrentVersion\StorageSense\Parameters\StoragePolicy\2048', equals: 7}

vlc/215dfd39-f493-4bc3-a027-8a97d72c61bf-WOS:
  milestones:
    - &preferences {name: Preferences is open, window: '^(Simple|Advanced) Preferences$', sticky: true}
    - &advanced {name: all settings are shown, window: '^Advanced Preferences$', sticky: true}
vlc/386dbd0e-0241-4a0a-b6a2-6704fba26b1c-WOS:
  milestones: [*preferences]
vlc/8ba5ae7a-5ae5-4eab-9fcc-5dd4fe3abf89-WOS:
  milestones: [*preferences]
vlc/8ba5ae7a-5ae5-4eab-9fcc-5dd4fe3abf89-2-WOS:
  milestones: [*preferences]
vlc/8f080098-ddb1-424c-b438-4e96e5e4786e-WOS:
  milestones:
    - &convert {name: Convert is open, window: '^Convert$', sticky: true}
vlc/9195653c-f4aa-453d-aa95-787f6ccfaae9-WOS:
  milestones: [*preferences, *advanced]
vlc/9195653c-f4aa-453d-aa95-787f6ccfaae9-2-WOS:
  milestones: [*preferences, *advanced]
vlc/a5bbbcd5-b398-4c91-83d4-55e1e31bbb81-WOS:
  milestones: [*preferences]
vlc/aa4b5023-aef6-4ed9-bdc9-705f59ab9ad6-WOS:
  milestones: [*convert]
vlc/d06f0d4d-2cd5-4ede-8de9-598629438c6e-WOS:
  milestones: [*preferences, *advanced]
vlc/f3977615-2b45-4ac5-8bba-80c17dbe2a37-WOS:
  milestones: [*preferences]
vlc/fcd3d211-80f9-53eg-bf85-c603529e65g5-1-WOS:
  milestones: [*preferences]

vs_code/276cc624-87ea-4f08-ab93-f770e3790175-WOS:
  milestones:
    - &code-settings {name: Settings is open, window: '^\W*Settings\b.*Visual Studio Code', sticky: true}
vs_code/276cc624-87ea-4f08-ab93-f770e3790175-2-WOS:
  milestones: [*code-settings]
vs_code/4e60007a-f5be-4bfc-9723-c39affa0a6d3-WOS:
  milestones:
    - {name: the extension's page is open, window: '^Extension: autoDocstring', sticky: true}
    - {name: it is unpacked, folder: .vscode/extensions, matches: '^njpwerner\.autodocstring-'}
vs_code/4e60007a-f5be-4bfc-9723-c39affa0a6d3-2-WOS:
  milestones:
    - {name: the extension's page is open, window: '^Extension: Pylance', sticky: true}
    - {name: it is unpacked, folder: .vscode/extensions, matches: '^ms-python\.vscode-pylance-'}
vs_code/57242fad-77ca-454f-b71b-f187181a9f23-WOS:
  milestones:
    - {name: a save dialog is open, window: '^(Save As|Create File)$', sticky: true}
    - {name: the file is made, file: Desktop/test.py}
vs_code/5e2d93d8-8ad0-4435-b150-1692aacaa994-WOS:
  milestones:
    - {name: Save Workspace is open, window: '^Save Workspace$', sticky: true}
    - {name: the workspace is saved, file: Downloads/project/project.code-workspace, contains: folders}
vs_code/70745df8-f2f5-42bd-8074-fbc10334fcc5-WOS:
  milestones: [*code-settings]
vs_code/930fdb3b-11a8-46fe-9bac-577332e2640e-WOS:
  milestones:
    - &shortcuts {name: the shortcuts are open, window: '^\W*(Keyboard Shortcuts|keybindings\.json).*Visual Studio Code', sticky: true}
    - {name: the command is bound, file: AppData/Roaming/Code/User/keybindings.json, contains: workbench.action.focusActiveEditorGroup}
vs_code/9439a27b-18ae-42d8-9778-5f68f891805e-WOS:
  milestones: [*code-settings]
vs_code/9d425400-e9b2-4424-9a4b-d4c7abac4140-WOS:
  milestones: [*code-settings]
vs_code/c6bf789c-ba3a-4209-971d-b63abf0ab733-WOS:
  milestones: [*code-settings]
vs_code/e2b5e914-ffe1-44d2-8e92-58f8c5d92bb2-WOS:
  milestones: [*code-settings]
vs_code/ea98c5d7-3cf9-4f9b-8ad3-366b58e0fcae-WOS:
  milestones: [*shortcuts]
vs_code/eabc805a-bfcf-4460-b250-ac92135819f6-WOS:
  milestones:
    - {name: the extension's page is open, window: '^Extension: Python\b', sticky: true}
    - {name: it is unpacked, folder: .vscode/extensions, matches: '^ms-python\.python-'}

windows_calc/28b91a24-5d97-4c2a-891c-dccbd3820c62-WOS:
  milestones:
    - &dates {name: Date calculation is open, shows: '(?i)^Difference between dates', sticky: true}
    - {name: the difference is shown, shows: '43 years, 9 months, 3 weeks, 4 days', sticky: true}
    - {name: the file is made, file: Desktop/Differences.txt}
windows_calc/28b91a24-5d97-4c2a-891c-dccbd3820c62-WOS-2:
  milestones:
    - *dates
    - {name: the difference is shown, shows: '\b230 days', sticky: true}
    - &days {name: the file is made, file: Desktop/numdays.txt}
windows_calc/28b91a24-5d97-4c2a-891c-dccbd3820c62-WOS-3:
  milestones:
    - *dates
    - {name: the difference is shown, shows: '\b585 days', sticky: true}
    - *days

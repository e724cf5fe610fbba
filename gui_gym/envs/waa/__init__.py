"""Windows Agent Arena: its task files on a Windows VM, and our own Notepad tasks."""

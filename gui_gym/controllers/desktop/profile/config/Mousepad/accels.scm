; As in Notepad.
(gtk_accel_path "<Actions>/win.search.find-and-replace" "<Control>h")

"""What the test device has installed, and its databases."""

from tests.controllers.android.screens import Widget, button, field

NOTES = "test.notes"
HTML_VIEWER = "com.android.htmlviewer/.HTMLViewerActivity"
SETTINGS = "com.android.settings"
CLOCK = "com.google.android.deskclock"
ALARMS = f"/data/user_de/0/{CLOCK}/databases/alarms.db"
MESSAGES = "/data/data/com.android.providers.telephony/databases/mmssms.db"

SCHEMA = """
CREATE TABLE raw_contacts (_id INTEGER PRIMARY KEY, starred);
CREATE TABLE data (_id INTEGER PRIMARY KEY, raw_contact_id INTEGER, mimetype, data1, data2);
CREATE TABLE sms (_id INTEGER PRIMARY KEY, type INTEGER, address, body);
CREATE TABLE threads (_id INTEGER PRIMARY KEY);
"""
FIRST_ALARMS = """
CREATE TABLE IF NOT EXISTS alarm_templates (
    _id INTEGER PRIMARY KEY, hour, minutes, daysofweek, enabled, vibrate, label
);
INSERT OR IGNORE INTO alarm_templates VALUES (1, 8, 30, 31, 0, 1, ''), (2, 9, 0, 96, 0, 1, '');
"""
TABLES = {
    "content://com.android.contacts/raw_contacts": "raw_contacts",
    "content://com.android.contacts/data": "data",
    "content://sms": "sms",
}
ERASED_WITH = {
    "com.android.providers.contacts": "DELETE FROM raw_contacts; DELETE FROM data",
    CLOCK: "DROP TABLE IF EXISTS alarm_templates",
}
FIRST_SETTINGS = {
    "global": {"wifi_on": "1", "bluetooth_on": "0", "airplane_mode_on": "0", "auto_time_zone": "1"},
    "system": {
        "screen_brightness": "102",
        "accelerometer_rotation": "1",
        "screen_off_timeout": "30000",
    },
    "secure": {"android_id": "1"},
}


def settings(phone):
    def switch(name, key):
        def flip():
            widget.checked = not widget.checked
            phone.values["global"][key] = str(int(widget.checked))

        widget = Widget(name, "Switch", flip, checked=phone.values["global"][key] == "1")
        return widget

    names = {"Wi-Fi": "wifi_on", "Bluetooth": "bluetooth_on", "Airplane mode": "airplane_mode_on"}
    return [Widget("Settings"), *(switch(*each) for each in names.items())]


def clock(phone):
    phone.database.executescript(FIRST_ALARMS)
    timer = Widget("00h 00m 00s")

    def key(digit):
        def press():
            digits = ("".join(filter(str.isdecimal, timer.text)) + digit)[1:]
            timer.text = f"{digits[:2]}h {digits[2:4]}m {digits[4:]}s"

        return button(digit, press)

    running = [Widget("", "ImageButton", phone.back, name) for name in ("Pause", "Lap")]
    stopwatch = [Widget("", "ImageButton", lambda: phone.show(running), "Start")]
    return [
        button("Timer", lambda: phone.show([timer, *map(key, "1234567890")])),
        button("Stopwatch", lambda: phone.show(stopwatch)),
    ]


APPS = {
    NOTES: lambda _: [field("Note")],
    SETTINGS: settings,
    CLOCK: clock,
    "com.google.android.contacts": lambda _: [Widget("Contacts")],
    "com.google.android.apps.messaging": lambda _: [Widget("Messages")],
    "com.google.android.documentsui": lambda _: [Widget("Files")],
}

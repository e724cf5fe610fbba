"""Does each task's work behind its app's back, knowing only what an agent is told or could see."""

import re

from gui_gym.envs.android import clock, contacts, files, messages
from gui_gym.envs.android.records import dialled

NUMBER = r"\d{3}-\d{3}-\d{4}"
NAME = r"(?<= )[A-Z][a-z]+ [A-Z][a-z]+"
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SETTING_COMMANDS = {
    "Wi-Fi on": "svc wifi enable",
    "Wi-Fi off": "svc wifi disable",
    "Bluetooth on": "svc bluetooth enable",
    "Bluetooth off": "svc bluetooth disable",
    "airplane mode on": "cmd connectivity airplane-mode enable",
    "airplane mode off": "cmd connectivity airplane-mode disable",
    "minimum": "settings put system screen_brightness 1",
    "maximum": "settings put system screen_brightness 255",
    "auto-rotate on": "settings put system accelerometer_rotation 1",
    "auto-rotate off": "settings put system accelerometer_rotation 0",
    "time zone off": "settings put global auto_time_zone 0",
    "24-hour format on": "settings put system time_12_24 24",
}
SETTING_COMMANDS |= {
    f"to {minutes} min": f"settings put system screen_off_timeout {minutes * 60_000}"
    for minutes in (2, 5, 10, 30)
}


class Work:
    """A method for each template. `slip` makes it almost right, and `damage_*` harms the rest."""

    def __init__(self, env, slip=False):
        self.env, self.slip = env, slip
        self.text, self.android = env.task.instruction, env.state.controller.android
        self.run = self.android.run

    def do(self):
        getattr(self, self.env.task.name.replace("-", "_"))()

    def find(self, pattern):
        match = re.search(pattern, self.text)
        return match[match.re.groups]

    def quoted(self):
        return self.find('"(.*)"')

    def wifi(self):
        commands = [line for words, line in SETTING_COMMANDS.items() if words in self.text]
        for line in commands[self.slip :]:
            self.run(*line.split())
        if self.slip and "brightness" in self.text:
            self.run("settings", "put", "system", "screen_brightness", 250)

    bluetooth = airplane_mode = brightness = screen_timeout = two_switches = wifi

    def damage_settings(self):
        is_timeout = "timeout" in self.text
        key = "accelerometer_rotation" if is_timeout else "screen_off_timeout"
        now = self.android.settings("system").get(key)
        self.android.change_setting("system", key, int(now != "1") if is_timeout else 15_000)

    def person(self, name):
        rows = self.android.query(contacts.DATA, "raw_contact_id", "data1")
        return next(person for person, value in rows if value == name)

    def number(self):
        area, exchange, line = self.find(NUMBER).split("-")
        return f"+1 ({area}) {exchange}-{line}"

    def add_contact(self):
        number = self.number()[:-1] if self.slip else self.number()
        contacts.insert_contact(self.android, self.find(NAME), number)

    def delete_contact(self):
        person = self.person(self.find(NAME))
        if self.slip:
            where = f"raw_contact_id = {person} AND mimetype = '{contacts.NAME}'"
            self.run("content", "delete", "--uri", contacts.DATA, "--where", where)
        else:
            self.run("content", "delete", "--uri", contacts.PEOPLE, "--where", f"_id = {person}")

    def change_number(self):
        if self.slip:
            return contacts.insert_contact(self.android, self.find(NAME), self.number())
        where = f"raw_contact_id = {self.person(self.find(NAME))} AND mimetype = '{contacts.PHONE}'"
        change = ("--bind", f"data1:s:{self.number()}", "--where", where)
        return self.run("content", "update", "--uri", contacts.DATA, *change)

    def add_email(self):
        address = self.find(r"\S+@\w+\.\w+") + "m" * self.slip
        binds = (
            f"raw_contact_id:i:{self.person(self.find(NAME))}",
            f"mimetype:s:{contacts.EMAIL}",
            f"data1:s:{address}",
        )
        self.insert(contacts.DATA, binds)

    def insert(self, uri, binds, *prefix):
        words = (word for each in binds for word in ("--bind", each))
        self.run(*prefix, "content", "insert", "--uri", uri, *words)

    def damage_contacts(self):
        other = next(each.name for each in self.env.state.app if each.name not in self.text)
        where = f"_id = {self.person(other)}"
        self.run("content", "delete", "--uri", contacts.PEOPLE, "--where", where)

    def sql(self, statement):
        self.run("su", 0, "sqlite3", clock.database_of(self.android.package("clock")), statement)

    def set_alarm(self):
        hour, minute, half = re.search(r"(\d+):(\d+) ([AP])M", self.text).groups()
        hour = int(hour) % 12 + 12 * ((half == "P") != self.slip)
        days = sum(2**number for number, day in enumerate(DAYS) if day in self.text)
        label = self.quoted() if days else ""
        self.sql(
            "INSERT INTO alarm_templates (hour, minutes, daysofweek, enabled, vibrate, label) "
            f"VALUES ({hour}, {int(minute)}, {days}, 1, 1, '{label}')"
        )

    weekly_alarm = set_alarm

    def delete_alarm(self):
        verb = (
            "UPDATE alarm_templates SET label = ''" if self.slip else "DELETE FROM alarm_templates"
        )
        self.sql(f"{verb} WHERE label = '{self.quoted()}'")

    def tap(self, *names):
        for name in names:
            self.env.step(self.env.view.click("button", name))

    def enter_timer(self):
        digits = "".join(f"{int(each):02}" for each in re.findall(r"\d+", self.text))
        self.tap("Timer", *(digits[:-1] if self.slip else digits))

    def run_stopwatch(self):
        self.tap("Stopwatch", *([] if self.slip else ["Start"]))

    def damage_clock(self):
        if self.env.task.guards:
            self.sql("DELETE FROM alarm_templates WHERE hour = 8 AND minutes = 30")
        else:
            self.env.step("home()")

    def send(self, number, text):
        kind = 3 if self.slip else 2  # A draft.
        self.insert(
            messages.SMS, (f"type:i:{kind}", f"address:s:{number}", f"body:s:{text}"), "su", 0
        )

    def received(self, pattern):
        word = self.find(pattern)
        return next(each for each in self.env.state.app if word in each.text)

    def send_message(self):
        self.send(self.number(), self.quoted())

    def reply_to_message(self):
        self.send(self.received(r"about (\w+)").number, self.quoted())

    def forward_code(self):
        self.send(dialled(self.number()), self.received("that (.*) sent").text[-6:])

    def damage_messages(self):
        self.send("2025550200", "Hello")

    def path(self):
        return f"{files.ROOT}/{self.find(r'[a-z]+-[a-z]+[.]txt')}"

    def create_folder(self):
        self.run("mkdir", "-p", f"{files.ROOT}/{self.quoted()}{'0' * self.slip}")

    def delete_file(self):
        self.run(
            *("mv", self.path(), f"{self.path()}.old") if self.slip else ("rm", "-f", self.path())
        )

    def rename_file(self):
        self.run("cp" if self.slip else "mv", self.path(), f"{files.ROOT}/{self.find('to (.*).')}")

    def move_file(self):
        new = self.path().replace(files.ROOT, f"{files.ROOT}/{self.find('folder (.*).')}")
        self.run("cp" if self.slip else "mv", self.path(), new)

    def delete_by_type(self):
        doomed = [each for each in self.env.state.app if each.path.endswith(self.find(r" (\.\w+)"))]
        for each in doomed[self.slip :]:
            self.run("rm", "-f", f"{files.ROOT}/{each.path}")

    def damage_files(self):
        names = (each.path for each in files.read_entries(self.android) if each.size)
        other = next(name for name in names if name.rpartition("/")[2] not in self.text)
        self.run("rm", "-f", f"{files.ROOT}/{other}")

"""The vocabulary of our tasks. `Draw.word` gives each split its own share of every list."""


def _listed(text: str) -> tuple[str, ...]:
    return tuple(" ".join(word.split()) for word in text.split(","))


GIVEN_NAMES = _listed(
    """Ada, Amir, Anika, Bruno, Carla, Chen, Dara, Diego, Elif, Emil, Farah, Felix, Greta, Hana,
    Hugo, Imani, Ivan, Jonas, Kemi, Lars, Leila, Malik, Marta, Nadia, Noor, Omar, Oscar, Priya,
    Rafael, Rosa, Sana, Soren, Tariq, Tessa, Uma, Vera, Wanda, Yara, Yusuf, Zoe"""
)
FAMILY_NAMES = _listed(
    """Abara, Alvarez, Becker, Costa, Dahl, Dubois, Eriksen, Fischer, Gupta, Haddad, Horvat, Ito,
    Jansen, Kaplan, Kowalski, Larsen, Lindqvist, Mensah, Moreau, Nakamura, Novak, Okafor, Ortiz,
    Patel, Quinn, Rahman, Rossi, Santos, Silva, Tanaka, Usman, Varga, Weber, Yilmaz, Zhang"""
)
CITIES = _listed(
    """Accra, Adelaide, Athens, Bergen, Bogota, Boston, Cairo, Calgary, Dakar, Denver, Dublin,
    Geneva, Glasgow, Hanoi, Helsinki, Jakarta, Krakow, Kyoto, Lagos, Lima, Lisbon, Lyon, Madrid,
    Manila, Milan, Mumbai, Munich, Nairobi, Naples, Osaka, Oslo, Ottawa, Perth, Porto, Prague,
    Quito, Riga, Santiago, Seattle, Seoul, Tallinn, Tunis, Utrecht, Valencia, Vienna, Zagreb"""
)
COMPANIES = _listed(
    """Alder & Finch, Bluewater Supply, Brightmoor, Cedar Works, Copperline, Driftwood Studio,
    Eastgate Partners, Fernhill, Foxglove Labs, Granite Peak, Harbor Lane, Ironbark, Juniper House,
    Kestrel Systems, Lantern Group, Maple & Stone, Northfield, Oakhaven, Pinecrest, Quarry Road,
    Redwing Freight, Saltmarsh, Thistle & Co, Upland Foods, Vantage Hill, Willow Creek"""
)
STREETS = _listed(
    """Acorn Way, Bridge Street, Canal Road, Chapel Lane, Dock Street, Elm Avenue, Ferry Road,
    Garden Row, Hazel Close, Kiln Lane, Lake Drive, Market Square, Mill Road, Orchard Way,
    Park Terrace, Quay Street, River Walk, Station Road, Tower Hill, Union Street, Vine Lane"""
)
PROJECTS = _listed(
    """Amber, Atlas, Aurora, Beacon, Birch, Cobalt, Comet, Coral, Delta, Ember, Falcon, Fjord,
    Garnet, Halcyon, Heron, Indigo, Jasper, Keystone, Lotus, Meadow, Meridian, Nimbus, Onyx, Orion,
    Pebble, Quartz, Raven, Saffron, Sequoia, Summit, Tundra, Umber, Vesper, Willow, Zephyr"""
)

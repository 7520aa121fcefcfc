"""What people call coordinates. Letter case and accents do not matter. A family lists its axes."""

from gridlens.engine.files.names import words

Family = tuple[frozenset[str], ...]


def _words(text: str) -> frozenset[str]:
    return frozenset(word for name in text.split() for word in words(name)[:1])


def _family(*axes: str) -> Family:
    return tuple(map(_words, axes))


GLOBE = _family(
    """lon long lng longitude longitud longitudine longitudinea längengrad laengengrad lengtegraad
    längdgrad længdegrad lengdegrad pituusaste pikkuskraad boylam bujur ilguma kinh долгота довгота
    经度 經度 経度 东经 東經 東経 경도 ลองจิจูด देशांतर देशान्तर""",
    """lat latitude latitud latitudine latitudinea breitengrad breedtegraad breddgrad breddegrad
    leveysaste laiuskraad enlem lintang platuma vĩ широта
    纬度 緯度 北纬 北緯 위도 ละติจูด अक्षांश""",
)
# "Length" and "width", which many languages use for both. The values or a GEOGRAPHIC word decide.
LENGTH_WIDTH = _family(
    """länge laenge lengte längd lengde længde długość délka dĺžka dužina duljina dolžina hosszúság
    pituus дължина дужина μήκος الطول طول אורך""",
    """breite breedte bredd bredde szerokość šířka šírka širina szélesség leveys ширина πλάτος
    العرض عرض רוחב""",
)
GEOGRAPHIC = "geo|gps|wgs|zemepis|zemljopis|foldrajzi|гео|γεω|خط|جغراف|קו"
SKY = _family(
    "ra raj ascension rektaszension 赤经 赤経",
    "de dec decl dej decj declination deklination 赤纬 赤緯",
)
GALACTIC = _family("glon", "glat")
PLANE = _family("x х 横坐标 横座標", "y у 纵坐标 縦座標", "z 竖坐标")  # Latin, then Cyrillic
MAP = _family(
    """easting eastings east rechtswert ostwert rechts ost oost øst öst östlig itä est este leste
    wschód doğu восток 东坐标""",
    """northing northings north hochwert nordwert hoch nord noord nordlig pohjoinen norte
    północ kuzey север 北坐标""",
)
COMPASS = _family("e o", "n")  # only where the values are a survey's
IMAGE = _family("col column", "row")
NUMBERED = (_family(*"01234"), _family(*"12345"))
MOST_AXES = 6  # more numbered columns than these are measurements

POSITION = _words(
    """pos position coord coords coordinate coordinates centroid centre center point decimal axis
    location loc spatial koordinate koordinaten coordonnée coordonnées coordenada coordenadas
    coordinata posición posizione ubicación localisation standort współrzędne souřadnice konum
    координата координаты 坐标 座標 位置 좌표"""
)
WEST, SOUTH = (
    _words("w west westing oeste ouest ovest 西经 西経"),
    _words("s south sur sud sul 南纬 南緯"),
)
RATES = _words("pm v vel velocity speed")
DERIVED = RATES | _words(
    """e err error sigma std sd var unc uncertainty precision lp d delta n normal size min max
    bbox moments"""
)
LENGTHS = _words("elevation elev altitude height depth width length row col column")
CODES = _words(
    """id ids objectid fid uid index idx no nr number frame frames slice label class cluster code
    codes key zip zipcode postcode postal plz fips geoid mmsi phone beat district ward precinct
    tract station bezirk kreis distrito unnamed
    nummer numero código kod номер код 编号 序号 代码 番号 번호"""
)
CLOCKS = _words("t time timestamp date year month day")

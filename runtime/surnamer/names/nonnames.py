"""Whole values that stand in the place of a name."""

from surnamer.names.statuses import Status

# What spreadsheets and databases write for a missing value, in any letter case.
MISSING = [
    *("n/a", "n.a.", "#n/a", "#na", "<na>", "\\n", "(null)", "<null>", "(blank)", "(none)"),
    *("#value!", "#ref!", "#name?", "#null!", "#num!", "#div/0!"),
]
# What programs write, in exactly this letter case: Na, Nan and Null are surnames.
EXACTLY_MISSING = frozenset(("NA", "NULL", "NaN", "nan", "None", "NaT"))
# Excel's other error values, and those of its other languages.
_ERROR_VALUES = (
    "#spill! #calc! #nv #wert! #bezug! #n/d #n/b #¡valor! #valor! #¡ref! #valeur! #valore! "
    "#waarde! #н/д #знач!"
).split()

# None of these is a surname of any note, as Blank, Guest, Sample and Test are.
PLACEHOLDERS = frozenset(
    "unknown,unkown,anonymous,anon.,unnamed,noname,no name,no surname,no last name,not known,"
    "not available,not applicable,not given,not provided,not specified,not stated,unspecified,"
    "undefined,unavailable,undisclosed,unassigned,unidentified,withheld,name withheld,redacted,"
    "deleted,deleted user,removed,vacant,various,various authors,others,and others,et al,et al.,"
    "etal,no author,no authors,no author name available,no authors listed,author unknown,"
    "unknown author,anonymous author,name unknown,anonymous user,unknown user,test user,test test,"
    "john doe,jane doe,lastname,firstname,last name,first name,full name,tbd,tba,tbc,xxx,xxxx,"
    "prefer not to say,no data,not reported,not disclosed,name not available,anonymous donor,"
    "all others,all other names,other names,"
    "xxxxx,asdf,fnu,lnu,n.n.,n. n.,unbekannt,anonym,keine angabe,k.a.,inconnu,inconnue,anonyme,"
    "desconocido,desconocida,anónimo,anonimo,anônimo,sin nombre,desconhecido,sconosciuto,onbekend,"
    "anoniem,okänd,ukendt,ukjent,tuntematon,nieznany,anonim,bilinmiyor,неизвестно,неизвестен,"
    "аноним,невідомо,مجهول,غير معروف,不明,匿名,佚名,未知,不详,不詳,익명,미상".split(",")
)

# Every usual way to write one of the above, so that a list is screened by look-ups alone.
STAND_INS: dict[str, Status] = {
    **{
        written: status
        for texts, status in (
            ([*MISSING, *_ERROR_VALUES], Status.EMPTY),
            (PLACEHOLDERS, Status.NOT_A_NAME),
        )
        for text in texts
        for written in (text, text.upper(), text.title(), text.capitalize())
    },
    **dict.fromkeys(EXACTLY_MISSING, Status.EMPTY),
}

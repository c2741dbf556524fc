// Written by js/write_lexicon.py from the lists in runtime/surnamer/names. Edit those.

export const LONGEST_NAME = 1000;
export const FIRST_UNSPACED = "\u2e80";

export const EXACTLY_MISSING = new Set([
  "NA", "NULL", "NaN", "NaT", "None", "nan"
]);

export const STAND_INS = new Set([
  "#BEZUG!", "#Bezug!", "#CALC!", "#Calc!", "#DIV/0!", "#Div/0!", "#N/A", "#N/B", "#N/D", "#NA",
  "#NAME?", "#NULL!", "#NUM!", "#NV", "#Na", "#Name?", "#Null!", "#Num!", "#Nv", "#REF!", "#Ref!",
  "#SPILL!", "#Spill!", "#VALEUR!", "#VALOR!", "#VALORE!", "#VALUE!", "#Valeur!", "#Valor!",
  "#Valore!", "#Value!", "#WAARDE!", "#WERT!", "#Waarde!", "#Wert!", "#bezug!", "#calc!", "#div/0!",
  "#n/a", "#n/b", "#n/d", "#na", "#name?", "#null!", "#num!", "#nv", "#ref!", "#spill!", "#valeur!",
  "#valor!", "#valore!", "#value!", "#waarde!", "#wert!", "#¡REF!", "#¡Ref!", "#¡VALOR!",
  "#¡Valor!", "#¡ref!", "#¡valor!", "#ЗНАЧ!", "#Знач!", "#Н/Д", "#знач!", "#н/д", "(BLANK)",
  "(Blank)", "(NONE)", "(NULL)", "(None)", "(Null)", "(blank)", "(none)", "(null)", "<NA>",
  "<NULL>", "<Na>", "<Null>", "<na>", "<null>", "ALL OTHER NAMES", "ALL OTHERS", "AND OTHERS",
  "ANON.", "ANONIEM", "ANONIM", "ANONIMO", "ANONYM", "ANONYME", "ANONYMOUS", "ANONYMOUS AUTHOR",
  "ANONYMOUS DONOR", "ANONYMOUS USER", "ANÓNIMO", "ANÔNIMO", "ASDF", "AUTHOR UNKNOWN",
  "All Other Names", "All Others", "All other names", "All others", "And Others", "And others",
  "Anon.", "Anoniem", "Anonim", "Anonimo", "Anonym", "Anonyme", "Anonymous", "Anonymous Author",
  "Anonymous Donor", "Anonymous User", "Anonymous author", "Anonymous donor", "Anonymous user",
  "Anónimo", "Anônimo", "Asdf", "Author Unknown", "Author unknown", "BILINMIYOR", "Bilinmiyor",
  "DELETED", "DELETED USER", "DESCONHECIDO", "DESCONOCIDA", "DESCONOCIDO", "Deleted",
  "Deleted User", "Deleted user", "Desconhecido", "Desconocida", "Desconocido", "ET AL", "ET AL.",
  "ETAL", "Et Al", "Et Al.", "Et al", "Et al.", "Etal", "FIRST NAME", "FIRSTNAME", "FNU",
  "FULL NAME", "First Name", "First name", "Firstname", "Fnu", "Full Name", "Full name", "INCONNU",
  "INCONNUE", "Inconnu", "Inconnue", "JANE DOE", "JOHN DOE", "Jane Doe", "Jane doe", "John Doe",
  "John doe", "K.A.", "K.a.", "KEINE ANGABE", "Keine Angabe", "Keine angabe", "LAST NAME",
  "LASTNAME", "LNU", "Last Name", "Last name", "Lastname", "Lnu", "N. N.", "N. n.", "N.A.", "N.N.",
  "N.a.", "N.n.", "N/A", "N/a", "NA", "NAME NOT AVAILABLE", "NAME UNKNOWN", "NAME WITHHELD",
  "NIEZNANY", "NO AUTHOR", "NO AUTHOR NAME AVAILABLE", "NO AUTHORS", "NO AUTHORS LISTED", "NO DATA",
  "NO LAST NAME", "NO NAME", "NO SURNAME", "NONAME", "NOT APPLICABLE", "NOT AVAILABLE",
  "NOT DISCLOSED", "NOT GIVEN", "NOT KNOWN", "NOT PROVIDED", "NOT REPORTED", "NOT SPECIFIED",
  "NOT STATED", "NULL", "NaN", "NaT", "Name Not Available", "Name Unknown", "Name Withheld",
  "Name not available", "Name unknown", "Name withheld", "Nieznany", "No Author",
  "No Author Name Available", "No Authors", "No Authors Listed", "No Data", "No Last Name",
  "No Name", "No Surname", "No author", "No author name available", "No authors",
  "No authors listed", "No data", "No last name", "No name", "No surname", "Noname", "None",
  "Not Applicable", "Not Available", "Not Disclosed", "Not Given", "Not Known", "Not Provided",
  "Not Reported", "Not Specified", "Not Stated", "Not applicable", "Not available", "Not disclosed",
  "Not given", "Not known", "Not provided", "Not reported", "Not specified", "Not stated", "OKÄND",
  "ONBEKEND", "OTHER NAMES", "OTHERS", "Okänd", "Onbekend", "Other Names", "Other names", "Others",
  "PREFER NOT TO SAY", "Prefer Not To Say", "Prefer not to say", "REDACTED", "REMOVED", "Redacted",
  "Removed", "SCONOSCIUTO", "SIN NOMBRE", "Sconosciuto", "Sin Nombre", "Sin nombre", "TBA", "TBC",
  "TBD", "TEST TEST", "TEST USER", "TUNTEMATON", "Tba", "Tbc", "Tbd", "Test Test", "Test User",
  "Test test", "Test user", "Tuntematon", "UKENDT", "UKJENT", "UNASSIGNED", "UNAVAILABLE",
  "UNBEKANNT", "UNDEFINED", "UNDISCLOSED", "UNIDENTIFIED", "UNKNOWN", "UNKNOWN AUTHOR",
  "UNKNOWN USER", "UNKOWN", "UNNAMED", "UNSPECIFIED", "Ukendt", "Ukjent", "Unassigned",
  "Unavailable", "Unbekannt", "Undefined", "Undisclosed", "Unidentified", "Unknown",
  "Unknown Author", "Unknown User", "Unknown author", "Unknown user", "Unkown", "Unnamed",
  "Unspecified", "VACANT", "VARIOUS", "VARIOUS AUTHORS", "Vacant", "Various", "Various Authors",
  "Various authors", "WITHHELD", "Withheld", "XXX", "XXXX", "XXXXX", "Xxx", "Xxxx", "Xxxxx", "\\N",
  "\\n", "all other names", "all others", "and others", "anon.", "anoniem", "anonim", "anonimo",
  "anonym", "anonyme", "anonymous", "anonymous author", "anonymous donor", "anonymous user",
  "anónimo", "anônimo", "asdf", "author unknown", "bilinmiyor", "deleted", "deleted user",
  "desconhecido", "desconocida", "desconocido", "et al", "et al.", "etal", "first name",
  "firstname", "fnu", "full name", "inconnu", "inconnue", "jane doe", "john doe", "k.a.",
  "keine angabe", "last name", "lastname", "lnu", "n. n.", "n.a.", "n.n.", "n/a",
  "name not available", "name unknown", "name withheld", "nan", "nieznany", "no author",
  "no author name available", "no authors", "no authors listed", "no data", "no last name",
  "no name", "no surname", "noname", "not applicable", "not available", "not disclosed",
  "not given", "not known", "not provided", "not reported", "not specified", "not stated", "okänd",
  "onbekend", "other names", "others", "prefer not to say", "redacted", "removed", "sconosciuto",
  "sin nombre", "tba", "tbc", "tbd", "test test", "test user", "tuntematon", "ukendt", "ukjent",
  "unassigned", "unavailable", "unbekannt", "undefined", "undisclosed", "unidentified", "unknown",
  "unknown author", "unknown user", "unkown", "unnamed", "unspecified", "vacant", "various",
  "various authors", "withheld", "xxx", "xxxx", "xxxxx", "АНОНИМ", "Аноним", "НЕВІДОМО",
  "НЕИЗВЕСТЕН", "НЕИЗВЕСТНО", "Невідомо", "Неизвестен", "Неизвестно", "аноним", "невідомо",
  "неизвестен", "неизвестно", "غير معروف", "مجهول", "不明", "不詳", "不详", "佚名", "匿名", "未知", "미상", "익명"
]);

export const PARTICLES = new Set([
  "'t", "abd", "abdel", "abdul", "abou", "abu", "af", "ait", "al", "ap", "av", "ben", "bent", "bin",
  "bint", "binte", "binti", "d'", "da", "dal", "dall'", "dalla", "das", "de", "degli", "dei", "del",
  "dela", "dell'", "della", "delle", "dello", "delos", "den", "der", "des", "di", "do", "dos", "du",
  "el", "het", "ibn", "la", "las", "le", "lo", "los", "mac", "mc", "mhic", "nic", "ní", "o", "o'",
  "op", "ould", "saint", "san", "santa", "st", "te", "ten", "ter", "uí", "van", "vanden", "vander",
  "vd", "vom", "von", "zu", "zum", "zur", "ó", "ван", "де", "фон", "בן", "آل", "أبو", "ابو", "بن",
  "عبد"
]);

export const NEVER_GIVEN = new Set([
  "&", "alhaji", "and", "bsc", "captain", "cbe", "cfa", "cpa", "dame", "dato", "datuk", "dds",
  "dipl", "dmd", "docteur", "doctor", "doktor", "dott", "dottssa", "doña", "dphil", "dr", "dra",
  "drs", "dvm", "esq", "facp", "facs", "frau", "frcp", "frcs", "frs", "habil", "herr", "ii", "iii",
  "iv", "jnr", "jr", "judge", "judr", "kizi", "kyzy", "lady", "llb", "llm", "lord", "madam",
  "madame", "mbbs", "mbchb", "md", "mgr", "miss", "mlle", "mme", "monsieur", "mph", "mphil", "mr",
  "mrs", "ms", "msc", "mudr", "mvdr", "mx", "o'g'li", "ogli", "oglu", "oğlu", "paeddr", "pharmd",
  "phd", "phdr", "prof", "profesor", "professeur", "professor", "psyd", "qc", "qizi", "qızı",
  "rabbi", "rev", "revd", "reverend", "rn", "rndr", "senator", "señor", "señora", "shri", "signor",
  "signora", "sir", "smt", "snr", "sr", "sra", "srta", "und", "uulu", "и", "кызы", "оглы", "проф",
  "уулу"
]);

export const DOTTED_TITLES = new Set([
  "adv", "arch", "assoc", "asst", "avv", "bc", "capt", "col", "dent", "doc", "eng", "engr", "fr",
  "gen", "hab", "hon", "ing", "inż", "ir", "jur", "kom", "lic", "lt", "mag", "maj", "med", "nat",
  "pd", "ph", "phil", "pol", "rep", "rer", "sc", "sen", "sgt", "ssa", "univ", "vet"
]);

export const PATRONYMIC_ENDINGS = new Set([
  "evich", "evna", "evych", "ichna", "ivna", "ovich", "ovna", "ovych", "евич", "евна", "ична",
  "ович", "овна", "ьич", "івна", "ївна"
]);

export const DAMAGE = new RegExp([
  "[\ufffd\ud800-\udfff]",
  "\\?[\\p{L}\\p{Nl}\\p{No}]|[\\p{L}\\p{Nl}\\p{No}]\\?+[ ,-]+[\\p{L}\\p{Nl}\\p{No}]",
  "&(?:#\\p{Nd}+|#[xX][0-9a-fA-F]+|[a-zA-Z]{2,8});",
  "\\\\u[0-9a-fA-F]{4}|\\\\x[0-9a-fA-F]{2}|<U\\+[0-9A-F]{4}>|(?:[%=][C-E][0-9A-F][%=][89AB])",
  "<[89a-f][0-9a-f]>",
  "[\\p{L}\\p{Nl}\\p{No}][\u00a1\u00a2\u00a3\u00a4\u00a5\u00a7\u00a8\u00a9\u00ac\u00af\u00b1\u00b3\u00b6\u00b8\u00b9\u00bc\u00bd\u00be\u00bf\u02c7\u02dc][\\p{L}\\p{Nl}\\p{No}]",
  "[\u2500-\u259f]",
  "[\u00c3\u00c5\u00c2\u00c8\u00c6][\u0080-\u00bf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]|\u00c4(?![\u00a0\u2013\u2019])[\u0080-\u00bf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]",
  "(?:[\u00ce-\u00db][\u0080-\u00bf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]){2}",
  "[\u00e0-\u00ed][\u0080-\u00bf\u20ac\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\u017d\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\u017e\u0178]{2}(?<![\u0161\u017e\u2019\u2013\u00a0]{2})",
  "\u221a[\\p{L}\\p{Nl}\\p{No}]|\u221a[\u00b0\u00b1\u00a9\u00ae\u2260\u2202\u00a7\u2022\u220f]",
  "\u0102[\u013d\u02c7\u00a9\u00b6\u00a4\u00ad]",
  "\u0420[\u00b0\u00b1\u00b5\u00b6\u00b7\u2116\u00bb][\u0420\u0421]|[\u0420\u0421].\u0420[\u00b0\u00b1\u00b5\u00b6\u00b7\u2116\u00bb]|\u0421[\u201a\u2021\u2039\u20ac][\u0420\u0421]",
].join("|"), "u");

"""Words that stand around names, in lower case and without dots."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


SUFFIXES = ("jr", "jnr", "sr", "snr", "ii", "iii", "iv", "phd", "esq")

# These belong to the word after them: van Dijk, al-Farsi, bin Abdullah.
PARTICLES = _words(
    "'t abd abdel abdul abou abu af ait al ap av ben bent bin bint binte binti d' da dal dall' "
    "dalla das de degli dei del dela dell' della delle dello delos den der des di do dos du el het "
    "ibn la las le lo los mac mc mhic ní nic o o' op ould saint san santa st te ten ter uí van "
    "vanden vander vd vom von zu zum zur ó بن בן أبو ابو عبد آل ван фон де"
)
LINKS = _words("y i e")  # between two surnames: Ortega y Gasset

# Never a name beside another word, wherever they stand.
HONOURS = _words(
    "dr dra drs prof professor profesor professeur docteur doktor dott dottssa mr mrs ms mx "
    "mme mlle sra srta dipl mudr judr phdr rndr mvdr paeddr mgr habil revd "
    "md msc bsc mph dds dmd dvm dphil mphil mbbs mbchb pharmd psyd llb llm rn cpa cfa frcp "
    "frcs frs facs facp cbe qc проф"
) | frozenset(SUFFIXES)
CASED_CREDENTIALS = _words(  # in exactly this letter case: Meng and Med are names
    "EdD ScD DrPH DSc MEd BEd MEng BEng MRes MPhys MSci FACEP FRCPC FRCSC FRCPath FRACP FAAP FACC "
    "FAAN FAHA MRCP MRCS MSCE MHSc Rt"
)
UNSPACED_TITLES = ("様", "さん", "さま", "先生", "女士", "教授", "씨", "님")  # after the name
# Titles before a name, but names elsewhere: "Herr Müller", but "Anna Herr".
TITLES = _words(
    "doctor miss sir dame lady lord madam madame monsieur herr frau señor señora signor signora "
    "doña rev reverend rabbi captain senator judge shri smt datuk dato alhaji"
)
# Titles only with their dot: "Ing. Novák", but "Ing" is a surname.
DOTTED_TITLES = _words(
    "ing mag med rer nat pol phil jur dent vet univ doc assoc asst hon fr lic arch avv bc capt col "
    "gen lt maj sgt sen rep eng engr adv ir ssa hab inż sc ph pd kom"
)

# Additions after a whole name, but surnames after a given name: "João Silva Neto", "João Neto".
KINSHIP = _words("filho neto junior júnior sobrinho senior")
CAPITAL_CREDENTIALS = _words("MBA MBE OBE KC")  # in exactly this letter case
PATRONYMIC_ENDINGS = (
    *("ovich", "evich", "ovych", "evych", "ovna", "evna", "ivna", "ichna"),
    *("ович", "евич", "ьич", "овна", "евна", "івна", "ївна", "ична"),
)
CHILD_OF = _words("oglu oğlu ogli o'g'li qizi qızı kizi kyzy uulu оглы кызы уулу")

JOINERS = _words("& and und и")  # between two people
ORGANISATIONS = _words(
    "ltd co. limited inc incorporated llc llp plc corp corporation gmbh mbh pty pvt srl "
    "sarl ltda ооо holdings industries enterprises technologies solutions systems services "
    "associates partners "
    "university universidad universidade université universität università universiteit "
    "университет institute institut instituto istituto институт college academy laboratory "
    "laboratories clinic department ministry agency administration government "
    "commission committee association society foundation stiftung verein federation organization "
    "organisation consortium collaboration collaborators collaborative investigators group team "
    "network project initiative editors editorial international national of for"
)
# Surnames too, so they mark an organisation only in a value of three words or more.
LIKELY_ORGANISATIONS = _words(
    "company bank centre center council hospital school office press sons study"
)
UNSPACED_ORGANISATIONS = (
    "公司",
    "会社",
    "大学",
    "大學",
    "研究所",
    "委员会",
    "협회",
    "대학교",
    "회사",
)

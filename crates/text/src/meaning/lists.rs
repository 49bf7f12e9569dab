//! The closed classes of German and English. The lists are model-written.

/// A concept's name, with its German and its English words. A word that ends in `?` has other
/// senses too.
type Concept = (&'static str, &'static str, &'static str);

pub(super) const NEGATIONS: [Concept; 3] = [
    (
        "not",
        "nicht nichts nix nie niemals nimmer kein keine keinen keinem keiner keines keins keinerlei \
         keineswegs keinesfalls niemand niemanden niemandem niemandes nirgends nirgendwo nirgendwohin \
         weder nein nee nö",
        "not 't cannot no never nothing nobody none nowhere neither nope nah nor?",
    ),
    ("without", "ohne", "without"),
    ("unless", "außer?", "unless"),
];

/// Numbers are named by their digits, which gives them the concept of those digits.
pub(super) const QUANTITIES: [Concept; 53] = [
    ("0", "null?", "zero? nil?"),
    (
        "1",
        "ein? eine? einen? einem? einer? eines? eins? einmal? erste? ersten? erster? erstes?",
        "one? a? an? once? first?",
    ),
    (
        "2",
        "zweimal beide? beiden? zweite? zweiten? zweiter? zweites? zweier?",
        "twice both? second?",
    ),
    (
        "3",
        "dreimal dritte dritten dritter drittes drittel drittens dreier?",
        "third thirds thirdly",
    ),
    ("4", "viermal vierte vierten vierter viertes", "fourth"),
    ("5", "fünfmal fünfte fünften fünfter fünftes fünftel", "fifth"),
    ("6", "sechsmal sechste sechsten sechster sechstes", "sixth"),
    ("7", "siebenmal siebte siebten siebter siebtes", "seventh"),
    ("8", "achtmal achte? achten? achter achtes", "eighth"),
    ("9", "neunmal neunte neunten neunter neuntes", "ninth"),
    ("10", "zehnmal zehnte zehnten zehnter zehntes zehntel", "tenth"),
    ("100", "hunderte hunderten", "hundred hundreds"),
    ("1000", "tausende tausenden zehntausende hunderttausende? tsd.", "thousand thousands"),
    ("million", "million millionen mio. mio mill.", "million millions"),
    ("billion", "milliarde milliarden mrd. mrd", "billion billions bn"),
    ("trillion", "billion billionen", "trillion trillions"),
    ("percent", "% prozent prozentpunkte? prozentpunkten?", "% percent percentage? cent?"),
    ("euro", "€ euro euros eur", "€ euro euros eur"),
    ("dollar", "$ dollar dollars usd", "$ dollar dollars usd bucks"),
    ("sterling", "£ gbp", "£ gbp"),
    ("pound", "pfund lb lbs", "pound pounds lb lbs"),
    ("franc", "franken? francs chf", "franc francs chf"),
    ("yen", "¥ yen", "¥ yen"),
    ("kilometre", "km kilometer kilometern", "km kilometer kilometers kilometre kilometres"),
    ("metre", "m meter metern", "m meter meters metre metres"),
    ("centimetre", "cm zentimeter zentimetern", "cm centimeter centimeters centimetre centimetres"),
    ("millimetre", "mm millimeter millimetern", "mm millimeter millimeters millimetre millimetres"),
    ("mile", "meile meilen", "mile miles"),
    ("mph", "mph", "mph"),
    ("yard", "yard yards", "yard? yards"),
    ("foot", "fuß füße? füßen? ft", "foot? feet ft"),
    ("inch", "zoll?", "inch inches"),
    ("hectare", "hektar ha?", "hectare hectares ha?"),
    ("acre", "acre acres morgen?", "acre acres"),
    ("kilogram", "kg kilo kilos kilogramm", "kg kilo kilos kilogram kilograms"),
    ("gram", "g gramm", "g gram grams"),
    ("milligram", "mg milligramm", "mg milligram milligrams"),
    ("ton", "tonne? tonnen", "ton? tons? tonne tonnes"),
    ("ounce", "unze unzen oz", "ounce ounces oz"),
    ("litre", "l liter litern", "l liter liters litre litres"),
    ("millilitre", "ml milliliter", "ml milliliter milliliters millilitre millilitres"),
    ("gallon", "gallone gallonen", "gallon gallons"),
    ("celsius", "celsius", "celsius centigrade"),
    ("fahrenheit", "fahrenheit", "fahrenheit"),
    ("kilowatt", "kw kilowatt", "kw kilowatt kilowatts"),
    ("megabyte", "mb megabyte", "mb megabyte megabytes"),
    ("gigabyte", "gb gigabyte", "gb gigabyte gigabytes"),
    ("seconds", "sekunde? sekunden sek.", "seconds sec secs"),
    ("minutes", "minute? minuten min. min", "minute? minutes min mins"),
    ("hours", "stunde? stunden std.", "hour? hours? hrs"),
    ("weeks", "woche? wochen", "week? weeks"),
    ("months", "monat? monate monaten monats?", "month? months"),
    ("half", "halb? halbe halben halber? halbes hälfte", "half?"),
];

/// German, then English.
pub(super) const FUNCTION_WORDS: [&str; 2] = [
    "der die das den dem des ein eine einen einem einer eines dessen deren denen \
     an am ans auf aufs aus bei beim bis durch für fürs im in ins mit nach um über unter von vom vor \
     zu zum zur ab her hin als wie dass daß und so da dann damit \
     ich du er sie es wir ihr man sich mich dich uns euch mir dir ihm ihn ihnen 's \
     seine seinen seinem seiner seines ihre ihren ihrem ihrer ihres dies diese dieser dieses diesen diesem was",
    "the a an of to in on at by for from with as into onto up out off about over down \
     that which who what and so then there some any one ones s 's \
     i you he she it we they me him her us them his its their your my our this these those \
     be am is are was were been being 'm 're 've do does did will would 'll 'd shall \
     don doesn didn isn aren wasn weren haven hasn hadn wouldn",
];

pub(super) const AUXILIARIES: [&str; 2] = [
    "sein bin bist ist sind seid war waren sei seien wäre gewesen habe hab hast hat haben habt hatte \
     hatten hätte hätten werde wirst wird werden werdet wurde wurden würde würden worden",
    "have has had having get gets got going",
];

/// German modal particles. A translation may do without one, but adds none.
pub(super) const PARTICLES: &str = "doch ja mal denn schon noch eben halt wohl zwar gar";

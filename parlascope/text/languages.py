"""The languages that can be imported: those of ParlaMint."""

from parlascope.errors import UserError, listing

LANGUAGES = {
    "eu": "Basque", "bs": "Bosnian", "bg": "Bulgarian", "ca": "Catalan", "hr": "Croatian", "cs": "Czech",
    "da": "Danish", "nl": "Dutch", "en": "English", "et": "Estonian", "fi": "Finnish", "fr": "French",
    "gl": "Galician", "de": "German", "el": "Greek", "he": "Hebrew", "hu": "Hungarian", "is": "Icelandic",
    "it": "Italian", "lv": "Latvian", "lt": "Lithuanian", "mk": "Macedonian", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sr": "Serbian", "sk": "Slovak",
    "sl": "Slovene", "es": "Spanish", "sv": "Swedish", "tr": "Turkish", "uk": "Ukrainian",
}  # fmt: skip

# Languages that share their dictionaries, under the code that simplemma uses for them.
_SHARED = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "nn": "nb"}


def language_code(typed: str) -> str:
    """The code of a language given by its code or its English name."""
    for code, name in LANGUAGES.items():
        if typed.strip().lower() in (code, name.lower()):
            return code
    raise UserError(f"“{typed}” is not a known language. Use one of: {listing(sorted(LANGUAGES), 50)}.")


def dictionary_of(language: str) -> str:
    return _SHARED.get(language, language)

"""How Japanese words for places and dishes are read, where the world has borrowed the word.

Read letter by letter, 寿司 comes out as the Chinese shou si. A whole dictionary takes hundreds of
megabytes, and only a word that also stands in names abroad can tell anything. The list is
model-written.
"""

_SPELLINGS = {
    # Dishes
    "bento": "弁当",
    "donburi": "丼",
    "gyoza": "餃子",
    "gyudon": "牛丼",
    "kaiseki": "懐石 会席",
    "karaage": "唐揚",
    "kushiyaki": "串焼",
    "matcha": "抹茶",
    "mochi": "餅",
    "okonomiyaki": "お好み焼",
    "ramen": "拉麺",
    "sashimi": "刺身",
    "soba": "蕎麦",
    "sukiyaki": "すき焼",
    "sushi": "寿司 壽司 寿し 壽し 鮨 鮓",
    "takoyaki": "たこ焼",
    "tempura": "天ぷら 天麩羅 天婦羅",
    "teppanyaki": "鉄板焼",
    "tofu": "豆腐",
    "tonkotsu": "豚骨",
    "udon": "饂飩",
    "unagi": "鰻",
    "wagashi": "和菓子",
    "wagyu": "和牛",
    "yakiniku": "焼肉 焼き肉",
    "yakitori": "焼鳥 焼き鳥",
    # Places to eat, drink and stay
    "izakaya": "居酒屋",
    "kappo": "割烹",
    "kissaten": "喫茶",
    "menya": "麺屋",
    "onsen": "温泉",
    "robata": "炉端",
    "ryokan": "旅館",
    "sakaba": "酒場",
    "sake": "日本酒",
    "shokudo": "食堂",
    "yatai": "屋台",
    # Crafts, care and sport
    "aikido": "合気道",
    "bonsai": "盆栽",
    "dojo": "道場",
    "futon": "布団",
    "ikebana": "生け花",
    "judo": "柔道",
    "karate": "空手",
    "kendo": "剣道",
    "kimono": "着物",
    "manga": "漫画",
    "shiatsu": "指圧",
    "sumo": "相撲",
}
READINGS = {kanji: word for word, spellings in _SPELLINGS.items() for kanji in spellings.split()}

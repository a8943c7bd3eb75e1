"""One made-up post in each platform's shape."""

V1 = {
    "id_str": "11",
    "created_at": "Thu Oct 03 17:27:00 +0000 2013",
    "text": "RT @fan: 🎉 AT&amp;T…",
    "retweeted_status": {
        "lang": "en",
        "text": "🎉 AT&amp;T…",
        "user": {"screen_name": "fan", "name": "A Fan", "description": "Not mentioned"},
        "extended_tweet": {
            "full_text": "🎉 AT&amp;T signs @NSubotic4 https://t.co/abc",
            "entities": {
                "user_mentions": [{"screen_name": "nsubotic4", "name": "Neven Subotic", "indices": [17, 27]}],
                "urls": [
                    {"url": "https://t.co/abc", "expanded_url": "http://example.org/a", "indices": [28, 44]}
                ],
            },
        },
    },
}
V2 = {
    "data": [
        {
            "id": "12",
            "lang": "und",
            "created_at": "2023-01-02T03:04:05.000Z",
            "text": "🎉 AT&amp;T…",
            "note_tweet": {
                "text": "🎉 AT&amp;T signs @NSubotic4 https://t.co/abc",
                "entities": {"urls": [{"url": "https://t.co/abc", "title": "Swap", "description": "A deal"}]},
            },
        }
    ],
    "includes": {
        "users": [{"username": "NSubotic4", "name": "Neven Subotic", "description": "BVB Dortmund"}]
    },
}
ADA = {"username": "ada", "acct": "ada", "url": "https://example.org/@ada"}
MASTODON = {
    "id": "13",
    "created_at": "2023-01-02T03:04:05.000Z",
    "content": "",
    "account": ADA | {"display_name": "Ada", "note": "<p>Maths &amp; engines</p>"},
    "reblog": {
        "language": "en",
        "spoiler_text": "Football",
        "account": {"username": "fan", "acct": "fan@example.net"},
        "content": '<p><span class="h-card"><a href="https://example.org/@ada">@<span>ada</span></a></span> '
        'AT&amp;T<br />won</p><p><a href="https://example.org/news/a"><span class="invisible">https://</span>'
        '<span class="ellipsis">example.org/ne</span><span class="invisible">ws/a</span></a></p>',
        "mentions": [ADA],
        "card": {"url": "https://example.org/news/a/", "title": "Swap", "description": "A deal"},
    },
}
BLUESKY_RECORD = {
    "$type": "app.bsky.feed.post",
    "text": "🎉 Köln example.org/lo... by @ada.example.org",
    "langs": ["de-DE"],
    "createdAt": "2024-01-02T03:04:05Z",
    "facets": [
        {"index": {"byteStart": 11, "byteEnd": 28}, "features": [{"uri": "https://example.org/long"}]},
        {"index": {"byteStart": 32, "byteEnd": 48}, "features": [{"did": "did:plc:a"}]},
    ],
    "embed": {"external": {"uri": "https://example.org/long", "title": "Swap", "description": "A deal"}},
}
BLUESKY = {
    "uri": "at://did:plc:a/app.bsky.feed.post/3k",
    "author": {"handle": "ada.example.org", "displayName": "Ada"},
    "record": BLUESKY_RECORD,
}
JETSTREAM = {
    "did": "did:plc:a",
    "kind": "commit",
    "commit": {"collection": "app.bsky.feed.post", "rkey": "3k", "record": BLUESKY_RECORD},
}
OUTBOX = {
    "orderedItems": [
        {"type": "Announce", "object": "https://example.net/1"},
        {"type": "Create", "object": {"type": "Note", "id": "14", "content": "<p>Oslo</p>", "tag": []}},
    ]
}

"""What a user expects of a conversation and no policy decides. `exchange` calls these in order.

Before the turn is tracked, `references`, `namesakes` and `implied` spell out what its words mean here.
After it, `asides` answers talk about the conversation; otherwise `decisions` asks the policy, and `phrasing`
makes its act a message. `search` and `suggestions` query the table for them all.
"""

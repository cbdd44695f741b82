"""Pages in the shapes that blogs, docs sites and WeChat give them."""

PROSE = (
    "A starter is flour and water left alone until wild yeast moves in. Feed it at the same "
    "hour each day, and it will tell you when it is ready by doubling in four hours."
)


def page(body, title="A page", head=""):
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body></html>"
    )


def article(body, title="A page"):
    return page(f"<article><p>{PROSE}</p>{body}</article>", title)


BLOG = page(
    f"""
<header class="site-header"><a href="/">Crumb</a><nav><a href="/about">About us</a></nav></header>
<div class="cookie-banner">We use cookies.</div>
<main><article class="post tag-social category-menu">
  <header><h1>Keeping a starter</h1></header>
  <p>{PROSE}</p>
  <h2 id="feeding">Feeding</h2>
  <p>Use <strong>equal </strong><strong>weights</strong>, as
    <a href="/ratios">the ratios</a> say.</p>
  <figure><img src="data:image/gif;base64,R0lGODlhAQABAAAAACw="
    data-src="/img/jar.png" alt="The jar">
    <noscript><img src="/img/jar.png" alt="The jar"></noscript>
    <figcaption>Day five</figcaption></figure>
  <img srcset="/img/small.png 400w, /img/loaf.png 1200w" src="/img/small.png" alt="Loaf">
  <img src="/pixel.gif" width="1" height="1">
  <ol><li>Discard half.<ul><li>Keep it for pancakes.</li></ul></li><li><p>Add flour.</p></li></ol>
  <blockquote><p>Time is an ingredient.</p></blockquote>
  <div class="share-buttons"><a href="/tweet">Tweet this</a></div>
  <section id="comments"><p>First!</p><div class="g-recaptcha"></div></section>
</article></main>
<aside><h3>Popular posts</h3></aside><footer>All rights reserved</footer>""",
    "Keeping a starter | Crumb",
    '<meta property="og:title" content="Keeping a starter"><meta name="author" content="Crumb">'
    '<meta property="article:published_time" content="2026-03-04T08:00:00Z">',
)

DOCS = page(
    f"""
<div class="sphinxsidebar" role="navigation"><ul><li><a href="/i">Install</a></li></ul></div>
<div class="body" role="main"><section id="timers">
  <h1>Timers<a class="headerlink" href="#timers">¶</a></h1><p>{PROSE}</p>
  <section id="navigation"><h2>Navigation<a class="headerlink" href="#navigation">¶</a></h2>
  <p>Call <code>wait(*args)</code>:</p>
  <div class="highlight-python notranslate"><div class="highlight"><button>Copy</button><pre
><span class="k">def</span> wait(hours):
    <span class="comment"># [[rest]]</span>

    return hours &lt; 4
</pre></div></div>
  <pre class="prism-code language-sh"><code><span class="token-line">make<br></span><span
 class="token-line">  bake<br></span></code></pre>
  <table><thead><tr><th>Option</th><th>Meaning</th></tr></thead><tbody>
  <tr><td rowspan="2"><code>a|b</code></td><td><p>Either</p><p>one</p></td></tr>
  <tr><td>Or none</td></tr></tbody></table>
  </section></section></div>
<div class="footer">Built with a generator</div>""",
    "Timers",
)

WECHAT = page(
    """
<div class="rich_media_area_primary"><h1 id="activity-name">
  老面的养法 </h1>
<div id="meta_content"><a id="js_name"> 面包小报 </a><em id="publish_time"></em></div>
<div class="rich_media_content" id="js_content" style="visibility: hidden; opacity: 0;">
  <section><section><h2><span>第一步</span></h2></section>
  <section><span leaf="">面粉和水</span><strong><span>各一半</span></strong>。</section>
  <p><br></p><p><img class="rich_pages" data-src="/mmbiz_png/abc/640?wx_fmt=png"></p>
  <section class="code-snippet__fix code-snippet__js">
  <ul class="code-snippet__line-index"><li></li></ul
  ><pre class="code-snippet__js" data-lang="python"><code><span>for&nbsp;day in days:</span></code
  ><code><span>&nbsp;&nbsp;feed()</span></code></pre></section></section>
</div><div id="js_pc_qr_code">微信扫一扫关注该公众号</div></div>
<script>var ct = "1772640000"; var captcha = false;</script>""",
    "",
)

DIV_SOUP = page(
    f"""
<div id="a"><div><a href="/1">Home</a> <a href="/2">Archive</a> <a href="/3">Contact</a></div>
<div id="b"><h2>Rye</h2><p>{PROSE}</p><p>Rye is quicker. {PROSE}</p><p>Spelt too. {PROSE}</p></div>
<div><a href="/4">Older posts</a></div></div>""",
    "Flours",
)

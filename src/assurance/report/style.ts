export const DECLARED_NOTE = "† Declared by a person, and not checked.";
export const DECLARED_STYLE = `@page{@bottom-left{content:"${DECLARED_NOTE}";font:8pt sans-serif;color:#566170}}`;

export const STYLE = `
:root{--paper:#fff;--ink:#1b2430;--soft:#566170;--line:#d5dae1;--wash:#f3f5f8;--said:#23408e;
--good:#14632f;--good-wash:#e2f4e7;--warn:#7a4b00;--warn-wash:#fdf0d5;--bad:#a11a1a;--bad-wash:#fce4e4}
@media screen and (prefers-color-scheme:dark){:root{color-scheme:dark;--paper:#14181e;--ink:#e3e7ec;--soft:#9ca7b5;--line:#343c47;--wash:#232a33;
--said:#a3b9f7;--good:#8fd6a5;--good-wash:#16301f;--warn:#edc271;--warn-wash:#372a0e;--bad:#f5a0a0;--bad-wash:#3e1b1b}}
*{box-sizing:border-box;print-color-adjust:exact}
html{font:15px/1.45 system-ui,"Segoe UI","Liberation Sans",sans-serif;color:var(--ink);background:var(--paper)}
body{max-width:58rem;margin:2.5rem auto;padding:0 1.2rem;overflow-wrap:break-word}
h1{font-size:1.8rem;line-height:1.2;margin:0}header p{color:var(--soft);margin:.3rem 0 0}
nav{display:flex;flex-wrap:wrap;gap:.2rem 1rem;margin:1rem 0;font-size:.87rem}a{color:var(--said)}
h2{font-size:1.3rem;margin:2.2rem 0 .6rem;padding-bottom:.25rem;border-bottom:2px solid var(--ink)}
h3{font-size:1rem;margin:1.2rem 0 .3rem}h2,h3{break-after:avoid}
p,ul{margin:.55rem 0}ul{padding-left:1.2rem}li{margin:.25rem 0}
code{font:.9em ui-monospace,Menlo,Consolas,"Liberation Mono",monospace}
table{width:100%;border-collapse:collapse;margin:.7rem 0;font-size:.92rem}.wide{overflow-x:auto}
th,td{text-align:left;vertical-align:top;padding:.32rem .7rem .32rem 0;border-bottom:1px solid var(--line)}
th{color:var(--soft);font-size:.82rem;font-weight:600;vertical-align:bottom;border-color:var(--soft)}tr{break-inside:avoid}
details details{margin-left:1.2rem}summary{cursor:pointer}pre{white-space:pre-wrap;background:var(--wash);padding:.6rem}
pre,.long{overflow-wrap:anywhere}bdi{overflow:hidden}
.declared{color:var(--said);font-style:italic}.declared::after{content:"†";font-style:normal}
.badge{padding:.05em .45em;border-radius:.3em;font-size:.88em;font-weight:600;white-space:nowrap}
.plain{--tone:var(--soft);--fill:var(--wash)}.good{--tone:var(--good);--fill:var(--good-wash)}
.warn{--tone:var(--warn);--fill:var(--warn-wash)}.bad{--tone:var(--bad);--fill:var(--bad-wash)}
.badge,.verdict{color:var(--tone);background:var(--fill)}
.verdict{padding:.8rem 1.1rem;border-left:5px solid;border-radius:4px;margin:.9rem 0}
.verdict strong{display:block;font-size:1.5rem}.verdict span{color:var(--ink)}
.rate{white-space:nowrap;font-variant-numeric:tabular-nums}.rate small{color:var(--soft);font-size:.9em}
.bar{display:block;width:7rem;height:.55rem;margin-top:.1rem}.bar rect{fill:var(--wash)}
.bar .bad{fill:#e08a8a}.bar .good{fill:#7fbf95}.bar .plain{fill:#6fa3dd}.bar path{stroke:var(--ink);stroke-width:.7;fill:none}
.commands{color:var(--soft);font-size:.82rem;break-before:avoid}.commands code{background:var(--wash);padding:.1em .35em;margin-left:.4em}
.flow{display:block;width:100%;max-width:50rem;margin:.6rem auto;font-size:11px;break-inside:avoid}
.flow text{fill:var(--ink)}.flow rect{fill:var(--fill);stroke:var(--tone)}.flow path{fill:none;stroke:var(--tone);stroke-width:1.2}
.flow path.good{stroke-dasharray:3 3}.flow path.bad{stroke-width:2.2}.flow .title{font-weight:600;fill:var(--soft)}
.flow .name{font-family:ui-monospace,Menlo,Consolas,"Liberation Mono",monospace}.flow .status{text-anchor:end;font-weight:600}
.flow rect.hub{fill:var(--ink);stroke:none}.flow text.hub,.flow .note{fill:var(--paper);text-anchor:middle}.flow text.hub{font-size:13px;font-weight:600}
#summary li{list-style:none;margin:.4rem 0 .4rem -1.2rem}#summary a{white-space:nowrap}#owasp td:first-child{width:6.6rem}
footer{color:var(--soft);font-size:.82rem;margin:2rem 0}
@media screen and (max-width:40rem){body{display:flex;flex-direction:column;margin:1rem auto;padding:0 1rem;overflow-wrap:anywhere}
h1{font-size:1.4rem}main{display:contents}nav{order:1;gap:.6rem 1rem}section:not(#summary),footer{order:2}#summary h2,thead,.flow{display:none}
table,tbody,tr,td{display:block}tr{padding:.45rem 0;border-bottom:1px solid var(--line)}td{border:0;padding:.1rem 0}
td:first-child{font-weight:600}#owasp td:first-child{width:auto}
section:not(#summary) td+td:not([data-column=""])::before{content:attr(data-column) ": ";color:var(--soft)}}
@page{size:A4;margin:15mm 15mm 17mm;@bottom-right{content:counter(page) " / " counter(pages);font:8pt sans-serif;color:#566170}}
@media print{html{font-size:9.6pt}body{margin:0;padding:0;max-width:none}nav,footer{display:none}.wide{overflow:visible}
h2{margin-top:1.5rem}p,.short{break-inside:avoid}p:has(+ .wide,+ .flow){break-after:avoid}
h1{font-size:1.5rem}#summary{break-after:page;font-size:.93rem}#summary h2{display:none}#summary h3{margin-top:.8rem}#governance{break-before:page}
#owasp table,#governance table{font-size:.82rem}#owasp td,#governance td{padding-block:.18rem}#governance h2{margin-top:0}}
`;

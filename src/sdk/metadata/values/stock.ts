// The ids that a stock InvenioRDM 14 loads, from the fixtures of invenio-rdm-records (MIT licence, CERN and others).
// They go back to DataCite's controlled lists, the SPDX licence list, ISO 639-3 and repostatus.org.

const words = (text: string) => text.trim().split(/\s+/);

export const RESOURCE_TYPES = words(`
  audio dataset event image image-diagram image-drawing image-figure image-other image-photo image-plot instrument
  lesson model other physicalobject poster presentation project publication publication-annotationcollection
  publication-article publication-book publication-conferencepaper publication-conferenceproceeding
  publication-datamanagementplan publication-datapaper publication-deliverable publication-dissertation
  publication-journal publication-milestone publication-other publication-patent publication-peerreview
  publication-preprint publication-proposal publication-report publication-section publication-softwaredocumentation
  publication-standard publication-studyregistration publication-taxonomictreatment publication-technicalnote
  publication-workingpaper software software-computationalnotebook video workflow`);

/** Types that a related work can have, but not the record itself. */
export const LINK_ONLY_TYPES = ["instrument", "project"];

export const TITLE_TYPES = words(`
  alternative-title other subtitle translated-title`);

export const DESCRIPTION_TYPES = words(`
  abstract methods other series-information table-of-contents technical-info`);

export const DATE_TYPES = words(`
  accepted available collected copyrighted coverage created issued other submitted updated valid withdrawn`);

export const RELATION_TYPES = words(`
  cites collects compiles continues describes documents hasmetadata haspart hastranslation hasversion iscitedby
  iscollectedby iscompiledby iscontinuedby isderivedfrom isdescribedby isdocumentedby isidenticalto ismetadatafor
  isnewversionof isobsoletedby isoriginalformof ispartof ispreviousversionof ispublishedin isreferencedby
  isrequiredby isreviewedby issourceof issupplementedby issupplementto istranslationof isvariantformof isversionof
  obsoletes other references requires reviews`);

export const ROLES = words(`
  contactperson datacollector datacurator datamanager distributor editor hostinginstitution other producer
  projectleader projectmanager projectmember registrationagency registrationauthority relatedperson researcher
  researchgroup rightsholder sponsor supervisor translator workpackageleader`);

export const DEVELOPMENT_STATUSES = words(`
  abandoned active concept inactive moved suspended unsupported wip`);

export const RECOMMENDED_LICENCES = words(`
  apache-2.0 cc-by-4.0 cc-by-sa-4.0 cc0-1.0 gpl-3.0-or-later mit`);

export const LICENCES = words(`
  0bsd aal abstyles adobe-2006 adobe-glyph adsl afl-1.1 afl-1.2 afl-2.0 afl-2.1 afl-3.0 afmparse agpl-1.0-only
  agpl-1.0-or-later agpl-3.0-only agpl-3.0-or-later aladdin amdplpa aml ampas antlr-pd antlr-pd-fallback apache-1.0
  apache-1.1 apache-2.0 apafml apl-1.0 apsl-1.0 apsl-1.1 apsl-1.2 apsl-2.0 artistic-1.0 artistic-1.0-cl8
  artistic-1.0-perl artistic-2.0 bahyph barr beerware bittorrent-1.0 bittorrent-1.1 blessing blueoak-1.0.0 borceux
  bsd-1-clause bsd-2-clause bsd-2-clause-patent bsd-2-clause-views bsd-3-clause bsd-3-clause-attribution
  bsd-3-clause-clear bsd-3-clause-lbnl bsd-3-clause-no-nuclear-license bsd-3-clause-no-nuclear-license-2014
  bsd-3-clause-no-nuclear-warranty bsd-3-clause-open-mpi bsd-4-clause bsd-4-clause-uc bsd-protection bsd-source-code
  bsl-1.0 busl-1.1 bzip2-1.0.5 bzip2-1.0.6 cal-1.0 cal-1.0-combined-work-exception caldera catosl-1.1 cc-by-1.0
  cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-3.0-at cc-by-3.0-us cc-by-4.0 cc-by-nc-1.0 cc-by-nc-2.0 cc-by-nc-2.5
  cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-1.0 cc-by-nc-nd-2.0 cc-by-nc-nd-2.5 cc-by-nc-nd-3.0 cc-by-nc-nd-3.0-igo
  cc-by-nc-nd-4.0 cc-by-nc-sa-1.0 cc-by-nc-sa-2.0 cc-by-nc-sa-2.5 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-1.0
  cc-by-nd-2.0 cc-by-nd-2.5 cc-by-nd-3.0 cc-by-nd-4.0 cc-by-sa-1.0 cc-by-sa-2.0 cc-by-sa-2.0-uk cc-by-sa-2.5
  cc-by-sa-3.0 cc-by-sa-3.0-at cc-by-sa-4.0 cc-pddc cc-pdm-1.0 cc0-1.0 cddl-1.0 cddl-1.1 cdla-permissive-1.0
  cdla-sharing-1.0 cecill-1.0 cecill-1.1 cecill-2.0 cecill-2.1 cecill-b cecill-c cern-ohl-1.1 cern-ohl-1.2
  cern-ohl-p-2.0 cern-ohl-s-2.0 cern-ohl-w-2.0 clartistic cnri-jython cnri-python cnri-python-gpl-compatible
  condor-1.1 copyleft-next-0.3.0 copyleft-next-0.3.1 cpal-1.0 cpl-1.0 cpol-1.02 crossword crystalstacker cua-opl-1.0
  cube curl d-fsl-1.0 diffmark doc dotseqn dsdp dvipdfm ecl-1.0 ecl-2.0 efl-1.0 efl-2.0 egenix entessa epics epl-1.0
  epl-2.0 erlpl-1.1 etalab-2.0 eudatagrid eupl-1.0 eupl-1.1 eupl-1.2 eurosym fair frameworx-1.0 freeimage fsfap
  fsful fsfullr ftl gfdl-1.1-invariants-only gfdl-1.1-invariants-or-later gfdl-1.1-no-invariants-only
  gfdl-1.1-no-invariants-or-later gfdl-1.1-only gfdl-1.1-or-later gfdl-1.2-invariants-only
  gfdl-1.2-invariants-or-later gfdl-1.2-no-invariants-only gfdl-1.2-no-invariants-or-later gfdl-1.2-only
  gfdl-1.2-or-later gfdl-1.3-invariants-only gfdl-1.3-invariants-or-later gfdl-1.3-no-invariants-only
  gfdl-1.3-no-invariants-or-later gfdl-1.3-only gfdl-1.3-or-later giftware gl2ps glide glulxe glwtpl gnuplot
  gpl-1.0-only gpl-1.0-or-later gpl-2.0-only gpl-2.0-or-later gpl-3.0-only gpl-3.0-or-later gsoap-1.3b haskellreport
  hippocratic-2.1 hpnd hpnd-sell-variant htmltidy ibm-pibs icu ijg imagemagick imatix imlib2 info-zip intel
  intel-acpi interbase-1.0 ipa ipl-1.0 isc jasper-2.0 jpnic json lal-1.2 lal-1.3 latex2e leptonica lgpl-2.0-only
  lgpl-2.0-or-later lgpl-2.1-only lgpl-2.1-or-later lgpl-3.0-only lgpl-3.0-or-later lgpllr libpng libpng-2.0
  libselinux-1.0 libtiff liliq-p-1.1 liliq-r-1.1 liliq-rplus-1.1 linux-openib lpl-1.0 lpl-1.02 lppl-1.0 lppl-1.1
  lppl-1.2 lppl-1.3a lppl-1.3c makeindex miros mit mit-0 mit-advertising mit-cmu mit-enna mit-feh mit-open-group
  mitnfa motosoto mpich2 mpl-1.0 mpl-1.1 mpl-2.0 mpl-2.0-no-copyleft-exception ms-pl ms-rl mtll mulanpsl-1.0
  mulanpsl-2.0 multics mup nasa-1.3 naumen nbpl-1.0 ncgl-uk-2.0 ncsa net-snmp netcdf newsletr ngpl nist-pd
  nist-pd-fallback nlod-1.0 nlpl nokia nosl noweb npl-1.0 npl-1.1 nposl-3.0 nrl ntp ntp-0 o-uda-1.0 occt-pl oclc-2.0
  odbl-1.0 odc-by-1.0 ofl-1.0 ofl-1.0-no-rfn ofl-1.0-rfn ofl-1.1 ofl-1.1-no-rfn ofl-1.1-rfn ogc-1.0 ogl-canada-2.0
  ogl-uk-1.0 ogl-uk-2.0 ogl-uk-3.0 ogtsl oldap-1.1 oldap-1.2 oldap-1.3 oldap-1.4 oldap-2.0 oldap-2.0.1 oldap-2.1
  oldap-2.2 oldap-2.2.1 oldap-2.2.2 oldap-2.3 oldap-2.4 oldap-2.5 oldap-2.6 oldap-2.7 oldap-2.8 oml openssl opl-1.0
  oset-pl-2.1 osl-1.0 osl-1.1 osl-2.0 osl-2.1 osl-3.0 parity-6.0.0 parity-7.0.0 pddl-1.0 php-3.0 php-3.01 plexus
  polyform-noncommercial-1.0.0 polyform-small-business-1.0.0 postgresql psf-2.0 psfrag psutils python-2.0 qhull
  qpl-1.0 rdisc rhecos-1.1 rpl-1.1 rpl-1.5 rpsl-1.0 rsa-md rscpl ruby sax-pd saxpath scea sendmail sendmail-8.23
  sgi-b-1.0 sgi-b-1.1 sgi-b-2.0 shl-0.5 shl-0.51 simpl-2.0 sissl sissl-1.2 sleepycat smlnj smppl snia spencer-86
  spencer-94 spencer-99 spl-1.0 ssh-openssh ssh-short sspl-1.0 sugarcrm-1.1.3 swl tapr-ohl-1.0 tcl tcp-wrappers
  tmate torque-1.1 tosl tu-berlin-1.0 tu-berlin-2.0 ucl-1.0 unicode-dfs-2015 unicode-dfs-2016 unicode-tou unlicense
  upl-1.0 vim vostrom vsl-1.0 w3c w3c-19980720 w3c-20150513 watcom-1.0 wsuipa wtfpl x11 xerox xfree86-1.1 xinetd
  xnet xpp xskat ypl-1.0 ypl-1.1 zed zend-2.0 zimbra-1.3 zimbra-1.4 zlib zlib-acknowledgement zpl-1.1 zpl-2.0
  zpl-2.1`);

/** `en=eng`: a two-letter code and its ISO 639-3 id. */
export const TWO_LETTER_LANGUAGES = words(`
  aa=aar ab=abk ae=ave af=afr ak=aka am=amh an=arg ar=ara as=asm av=ava ay=aym az=aze ba=bak be=bel bg=bul bi=bis
  bm=bam bn=ben bo=bod br=bre bs=bos ca=cat ce=che ch=cha co=cos cr=cre cs=ces cu=chu cv=chv cy=cym da=dan de=deu
  dv=div dz=dzo ee=ewe el=ell en=eng eo=epo es=spa et=est eu=eus fa=fas ff=ful fi=fin fj=fij fo=fao fr=fra fy=fry
  ga=gle gd=gla gl=glg gn=grn gu=guj gv=glv ha=hau he=heb hi=hin ho=hmo hr=hrv ht=hat hu=hun hy=hye hz=her ia=ina
  id=ind ie=ile ig=ibo ii=iii ik=ipk io=ido is=isl it=ita iu=iku ja=jpn jv=jav ka=kat kg=kon ki=kik kj=kua kk=kaz
  kl=kal km=khm kn=kan ko=kor kr=kau ks=kas ku=kur kv=kom kw=cor ky=kir la=lat lb=ltz lg=lug li=lim ln=lin lo=lao
  lt=lit lu=lub lv=lav mg=mlg mh=mah mi=mri mk=mkd ml=mal mn=mon mr=mar ms=msa mt=mlt my=mya na=nau nb=nob nd=nde
  ne=nep ng=ndo nl=nld nn=nno no=nor nr=nbl nv=nav ny=nya oc=oci oj=oji om=orm or=ori os=oss pa=pan pi=pli pl=pol
  ps=pus pt=por qu=que rm=roh rn=run ro=ron ru=rus rw=kin sa=san sc=srd sd=snd se=sme sg=sag sh=hbs si=sin sk=slk
  sl=slv sm=smo sn=sna so=som sq=sqi sr=srp ss=ssw st=sot su=sun sv=swe sw=swa ta=tam te=tel tg=tgk th=tha ti=tir
  tk=tuk tl=tgl tn=tsn to=ton tr=tur ts=tso tt=tat tw=twi ty=tah ug=uig uk=ukr ur=urd uz=uzb ve=ven vi=vie vo=vol
  wa=wln wo=wol xh=xho yi=yid yo=yor za=zha zh=zho zu=zul`);

/** `en:abg` stands for `ena`, `enb` and `eng`. */
export const LANGUAGE_GROUPS = words(`
  aa:abcdefghiklnopqrstuwxz ab:abcdefghijklmnopqrstuvwxyz ac:abdefhiklmnpqrstuvwxyz ad:abdefghijlnoqrstuwxyz
  ae:abcdeklmnqrsuwyz af:bdeghiknoprstuz ag:abcdefghijklmnoqrstuvwxyz ah:abghiklmnoprst ai:abcdefghijklmnopqrstwxy
  aj:aginptuwz ak:abcdefghijklmopqrstuvwxyz al:acdefhijklmnopqrstuwxyz am:abcefghijklmnopqrstuvwxyz
  an:abcdefghijklmnopqrstuvwxyz ao:abcdefghijklmnrstuxz ap:bcdefghijklmnopqrstuvwxyz aq:cdgmnprtz
  ar:abcdeghijklnopqrsuvwxyz as:abcdefghijklmnopqrstuvwxyz at:abcdegijklmnopqrstuvwxyz au:abcdghijklmnopqrtuwxyz
  av:abdeiklmnostuv aw:abceghikmnorstuvwxy ax:begklmx ay:abcdeghiklmnopqrstuyz az:abdegjmnotz
  ba:abcefghjklmnoprsuvwxy bb:abcdefghijklmnopqrstuvwxyz bc:abcdefghijklmnopqrstuvwyz bd:abcdefghijklmnopqrstuvwxyz
  be:abcdefghijklmnopqstuvwxyz bf:abcdefghijklmnopqrstuwxyz bg:abcdefgijklnopqrstuvwxyz bh:abcdefghijlmnopqrstuvwxyz
  bi:abcdefgjklmnopqrstuvwxyz bj:abcefghijklmnoprstuvwxyz bk:acdfghijklmnopqrstuvwxyz bl:abcdefghijklmnopqrstvwxyz
  bm:abcdefghijklmnopqrstuvwxz bn:abcdefgijklmnopqrsuvwxyz bo:abdefghijklmnopqrstuvwxyz bp:abdghijklmnopqrstuvwxyz
  bq:abcdfghijklmnopqrstuvwxyz br:abcdefghijklmnopqrstuvwxyz bs:abcefghijklmnopqrstuvwxy bt:acdefghijmnopqrstuvwxyz
  bu:abcdefghijklmnopqstuvwxyz bv:abcdefghijklmnopqrtuvwxyz bw:abcdefghijklmnopqrstuwxyz bx:abcdefghijklmnopqrsuvwz
  by:abcdefghijklmnopqrstvwxz bz:abcdefghijklmnopqrstuvwxyz ca:abcdefghjklmnopqrstvwxyz cb:bcdgijklnoqrstuvwy
  cc:acdeghjlmopr cd:aefghijmnorsyz ce:abgknst cf:adgm cg:acgk ch:abcdefghjklmnopqrtuvwxyz ci:abcdehkmnprwy
  cj:aehikmnopsvy ck:bhlnoqrstuvxyz cl:acdehijklmotuwy cm:aegilmnorst cn:abcghiklostuwx co:abcdefghjklmnopqrstuvwxz
  cp:abcginosuxy cq:d cr:abcdefghijklmnoqrstvwxyz cs:abcdefghijklmnoqrstvwyz ct:acdeghlmnopstuz
  cu:abcghijklopqrtuvwx cv:gn cw:abdegt cy:abmo cz:hknot da:acdeghijklmnoqrsuvwxz db:abdefgijlmnopqrtuvwy dc:cr
  dd:adegijnorsw de:cdefghiklmnpqrsuvz dg:abcdeghiklnorstuwxz dh:dgilmnorsuvwx di:abcdfghijklmnopqrstuvwxyz
  dj:abcdefijkmnoruw dk:akrsx dl:gkmn dm:abcdegklmorsuvwxy dn:adegijknrtuvwy do:abcefhiklnopqrstvwxyz dp:p
  dr:bcdegilnoqrstuy ds:behilnoq dt:abdhikmnoprstuy du:abcdefghiklmnopqrsuvwxyz dv:a dw:arsuwy dy:abdgimnouy
  dz:aeglno ea:a eb:gkoru ec:rsy ee:e ef:aei eg:aloy eh:u ei:ptv ej:a ek:acegiklmopry el:ehiklmoux em:abegikmnpsuwxy
  en:abcdfghlmnoqruvwx eo:t ep:io er:aghikorstw es:eghiklmnoqstuy et:bchnorstuxz eu:s ev:ehn ew:eo ex:t ey:ao ez:ae
  fa:abdfghijklmnoprstuxyz fb:l fc:s fe:r ff:im fg:r fi:aejlnprtw fk:kv fl:ahilnry fm:pu fn:bgi fo:dimnrs fp:e fq:s
  fr:acdkmopqrsty fs:els fu:bcdefhijlmnqrtuvy fv:r fw:ae ga:abcdefghijklmnopqrstuwxyz gb:abdefghijklmnopqrsuvwxyz
  gc:cdeflnrt gd:abcdefghijklmnoqrstux ge:abcdghijklqsvwxyz gf:kt gg:abdegkltuw gh:acehklnorst
  gi:abcdghlmnpqrstuwxyz gj:ikmnru gk:aenopu gl:acdeghijkloruvwy gm:abdghlmnuvxyz gn:abcdeghiklmnoqrtuwz
  go:abcdefghijklmnopqrstuwxyz gp:aen gq:ainru gr:abcdghijmnoqrstuvwxyz gs:eglmnopsw gt:au
  gu:abcdefghijklmnopqrstuwxz gv:acefjlmnoprsy gw:abcdefgijmnrtuwx gx:x gy:abdefgilmnry gz:ain
  ha:abcdefghijklmnopqrstuvwxyz hb:abnosu hc:ah hd:nsy he:abdghimr hg:mw hh:iry hi:abdfghijklnortwx hj:i hk:aeks
  hl:abdetu hm:abcdefghijklmnopqrstuvwyz hn:adehijnosu ho:abcdehijlmoprstvwyz hp:os hr:acekmoptuvwxz hs:bhlns
  ht:iosux hu:bcdefghijklmnopqrstuvwxyz hv:ceknv hw:aco hy:ae ia:inr ib:abdeglmnoruy ic:ahlr id:abcdeiorstu
  if:abefkmuy ig:beglmnosw ih:bipw ii:in ij:cejns ik:eikloprstuvwxz il:abegikmopsuv im:ailnorsy in:abdghjlmnopstz
  io:ruw ip:iko iq:uw ir:ehiknruxy is:acdeghiklmnortu it:abdeiklmorstvwxyz iu:m iv:bv iw:kmos ix:cl iy:aox iz:hrz
  ja:abcdefhjklmnoqstuvxyz jb:eijknortuw jc:st jd:agt je:beghiklnrtu jg:beko jh:is ji:abcdeghilmoqtuvy jj:er
  jk:amopru jl:es jm:abcdilnrswx jn:adgijls jo:bdgrsw jp:anr jq:r jr:abrtu js:l ju:abcdhiklmnoprstuwy jv:dn jw:i
  jy:aey ka:abcdefghijklmnopqstuvwxyz kb:abcdeghijklmnopqrstuvwxyz kc:abcdefghijklmnopqrstuvwxyz
  kd:acdefghijklmnpqrtuwxyz ke:abcdefghijklmnopqrstuvwxyz kf:abcdefghijklmnopqrstuvwxyz kg:abdefgijklmnopqrstuvwxy
  kh:abcdefghjklmnopqrstuvwxyz ki:abcdefghijklmnopqrstuvwxyz kj:abcdefghijklmnopqrstuvxyz
  kk:abcdefghijklmnopqrstuvwxyz kl:abcdefghijklmnopqrstuvwxyz km:abcdefghijklmnopqrstuvwxyz
  kn:abcdefgijklmnopqrstuvwxyz ko:acdefghiklmnopqrstuvwyz kp:abcdefghijklmnoqrstuvwxyz kq:abcdefghijklmnopqrstuvwxyz
  kr:abcdefhijklmnprstuvwxyz ks:abcdefghijklmnopqrstuvwxyz kt:abcdefghijklmnopqstuvwxyz
  ku:abcdefghijklmnopqrstuvwxyz kv:abcdefghijklmnopqrtuvwxyz kw:abcdefghijklmnoprstuvwxyz
  kx:abcdfhijklmnopqrstuvwxyz ky:abcdefghijklmnopqrstuvwxyz kz:abcdefgiklmnopqrsuvwxyz la:abcdefghijklmnopqrstuvwxyz
  lb:abcefgijklmnoqrstuvwxyz lc:cdefhlmpqs ld:abdghijklmnopq le:abcdefhijklmnopqrstuvwxyz lf:an lg:abghiklmnqrtuz
  lh:ahilmnpstu li:abcdefghjklmnopqrstuvwxyz lj:aeilpwx lk:abcdehijlmnorstuy ll:abcdefghijklmnopqsux
  lm:abcdefghijklnopqruvwxyz ln:abdghijlmnosuwz lo:abcefghijklmnopqrstuvwxyz lp:aenox lr:acegiklmnortvz
  ls:adeghilmoprsty lt:cginosuz lu:abcdefgijklmnopqrstuvwyz lv:aksu lw:aeghlmotuw ly:agn lz:hlnz
  ma:abdefghijklmnqrstuvwxz mb:abcdefhijklmnopqrstuvwxyz mc:abcdefghijklmnopqrstuvwxyz md:abcdefghijklmnpqrstuvwxyz
  me:abcdefhijklmnopqrstuvwyz mf:abcdefghijklmnopqrstuvwxyz mg:abcdefghijklmnopqrstuvwyz mh:abcdefgijklmnopqrstuwxyz
  mi:abcdefghijklmnopqrstuwxyz mj:bcdeghijklmnopqrstuvwxyz mk:abcdefgijklmnopqrstuvwxyz ml:abcefghijklmnopqrstuvwxz
  mm:abcdefghijklmnopqrtuvwxyz mn:abcdefghijklmnpqrsuvwxyz mo:acdeghijkmnopqrstuvwxyz mp:abcdeghijklmnopqrstuvwxyz
  mq:abcefghijklmnopqrstuvwxyz mr:abcdefghijklmnopqrstuvwxyz ms:abcdefghijklmnopqrsuvwxyz
  mt:abcdefghijklmnopqrstuvwxy mu:abcdeghijklmopqrstuvxyz mv:abdefghiklmnopqrstuvwxyz mw:abcefghiklmnopqrstuvwxyz
  mx:abcdefghijklmnopqrstuvwxyz my:abcdefghijklmoprsuvwxyz mz:abcdeghijklmnopqrstuvwxyz na:abcefgjklmnopqrstuvwxyz
  nb:abcdeghijklmnopqrstuvwy nc:abcdefghijklmnoprstuxz nd:abcdefghijklmnopqrstuvwxyz ne:abcdefghijkmnopqrstuvwxyz
  nf:adlru ng:abcdeghijklmnopqrstuvwxyz nh:abcdefghikmnopqrtuvwxyz ni:abdefghijklmnoqrstuvwxyz nj:abdhijlmnorstuxyz
  nk:abcdefghijkmnopqrstuvwxz nl:acdegijkloquvwxyz nm:abcdefghijklmnopqrstuvwxyz nn:abcdefghijklmnopqrstuvwyz
  no:abcdefghijklmnpqrstuvwyz np:abghilnosuy nq:gkmnoqy nr:abcefgiklmnprtuxz ns:acdefghiklmnopqrstuvwxyz
  nt:degijkmopruwxyz nu:acdefghijklmnopqrstuvwxyz nv:hmo nw:abcegimorxy nx:adegiklmnoqrux
  ny:abcdefghijklmnopqrstuvwxy nz:abikmsuyz oa:acrv ob:iklmortu oc:ahiou od:aktu of:osu og:bcegou oh:tu oi:an
  oj:bcgipsvw ok:abdeghijklmnorsuvx ol:adekmortu om:abcgiklnoprtuwx on:abegijknoprstuwx oo:dgnrs op:akmoty
  or:aceghimnorstuvwxyz os:aciopstux ot:abdeiklmnqrstuwxyz ou:abeim ow:il oy:bdmy oz:m pa:bcdefghiklmnopqrstuvwxyz
  pb:bcefghilnoprstuvy pc:abcdefghijklmnpw pd:acinotu pe:abdefghijklmopqsvxyz pf:ael pg:adgiklnsuz
  ph:adghklmnoqrtuvw pi:abcdefghijlmnoprstuvwxyz pj:t pk:abcghnoprstu pl:abcdeghijklnopqrstuvwyz
  pm:abdefhijklmnoqrstwxyz pn:abceghijklmnopqrstuvwxyz po:cefghiklmnopqrstvwxy pp:eiklmnopqstu pq:am
  pr:bcdefghiklmnopqrstuwxz ps:acdeghilmnopqrstuwy pt:ahinopqrtuvwy pu:abcdefgijkmopqrstuwxy pw:abgimnorw px:m
  py:emnsuxy pz:n qu:abcdefghiklmnpqrsvwxyz qv:acehijlmnopswyz qw:achmst qx:achlnopqrstuw qy:ap
  ra:abcdfghijklmnopqrstuvwxyz rb:bklp rc:f rd:b re:abegijlmnrsty rg:aeknrsu rh:gp ri:aeflmnrtu rj:gis rk:abhimtw
  rm:abcdefghiklmnopqstuvwxyz rn:dglnprw ro:bcdefghlmnopruw rp:nt rr:iot rs:bilm rt:chmsw ru:bcefghiknopqstuyz
  rw:akmor rx:dw ry:nsu rz:h sa:abcdefghjkmnoqrstuvwxyz sb:abcdefghijklmnopqrstuvwxyz sc:befghiklnopqsuvwx
  sd:abcefghjklmnoprstuxz se:abcdefghijklnopqrstuvwyz sf:bemsw sg:abcdeghijkmprstuwxyz sh:abcdeghijklmnopqrstuvwxyz
  si:abdefghijklmnpqrsuvwxyz sj:abdegklmnoprstuw sk:abcdefghijkmnopqrstuvwxyz sl:cdefghijklmnpqrstuvwxyz
  sm:abcdefghjklmnopqrstuvwxyz sn:abcdefghijklmnopqrsuvwxyz so:abcdeghijklmopqrstuvwxyz sp:abcdegiklmnopqrstuvxy
  sq:ahikmnoqrstu sr:abcdefghiklmnopqrstuvwxyz ss:bcdefghijklmnopqrstuvwxyz st:abdefghijklmnopqrstuvwy
  su:abcegijknqrstvwxyz sv:abcekmsx sw:abcefghijklmnopqrstuvwxy sx:bcegklmnorsuw sy:abciklmnorswxy sz:abcdeglnpvw
  ta:abcdefghjklmnopqrstuvwxyz tb:abcdefghijklmnoprstuvwxyz tc:abcdefghiklmnopqstuwxyz td:abcdefghijklmnoqrstvxy
  te:abcdefghiklmnopqrstuvwxy tf:inort tg:abcdefhijklnopqrstuvwxyz th:adefhiklmnpqrstuvwyz
  ti:acfghijklmnopqrstuvwxyz tj:agilmnosuw tk:abdefglmnpqrstuvwxz tl:abcdfghijklmnopqrstuvxy
  tm:abcdefghijklmnoqrstuvwyz tn:abcdeghiklmnopqrstuvwxyz to:bcdfghijlmnopqrsuvwxyz tp:acefgijklmnopqrtuvwxyz
  tq:blmnopqrtuw tr:abcdefghijlmnopqrstuvwxyz ts:abcdeghijklmnopqrstuvwxyz tt:abcdefghijklmnopqrstuvwyz
  tu:abcdefghijklmnoqrsuvxyz tv:adeklmnostuwy tw:abcdefghilmnopqrtuwxy tx:abceghijmnoqrstuxy ty:aehijlnprstuvxz
  tz:ahjlmnox ua:mnr ub:ailruy ud:aegijlmu ue:s uf:i ug:abenoy uh:an ui:gsv uj:i uk:aghlpqrsuwy ul:abcefiklmnuw
  um:abcdgimnoprsu un:adegkmnruxz up:iv ur:abcdefghiklmnoprtuvwxyz us:ahikpu ut:aepru uu:mnru uv:ehl uw:a uy:a
  uz:bns va:aefghijlmnoprsuvy vb:bk ve:cdlmnopr vg:rt vi:cdefglnstv vk:aijklmoptu vl:ps vm:abcdefghijklmpqrsuvwxyz
  vn:kmp vo:lrt vr:aost vs:ilv vt:o vu:mnt vw:a wa:abcdefghijlmnopqrstuvwxyz wb:abefhijklmpqrtvw wc:ai wd:dgjkuy
  we:acdghimoprstuw wf:g wg:abgiouy wh:agku wi:bcefghijklmnruvy wj:ai wk:abdluwy wl:acegiklmnorsuvwxy
  wm:abcdehimnostwx wn:bcdegikmnopuwy wo:abcdefgiklmnorswy wp:c wr:abdghiklmnoprsuvwxyz ws:agikrsuv wt:fhikmw
  wu:abdhlmnrtuvxy ww:aborw wx:aw wy:abimry xa:abcdegijklmnopqrstuvwy xb:bcdegijmnoprwy xc:bceghlmnortuvwy xd:ackmy
  xe:bdglmprstu xf:a xg:abdfgilmruw xh:acdeortuv xi:bilnrsvy xj:bt xk:abcdefgijklnopqrstuvwxyz xl:abcdeginopsuy
  xm:abcdefghjklmnopqrstuvwxyz xn:abghiknorstuyz xo:cdgikmnoprw xp:acegijkmnopqrstuy xq:at xr:abdegimnqrtuw
  xs:abcdehilmnopqrsuvy xt:abcdeghijlmnopqrstuvwyz xu:abdgjlmnoprtu xv:einos xw:acdegjklortw xx:bkmrt xy:abjklty
  xz:hmp ya:abcdefghijklmnopqrstuvwxyz yb:abehijklmnoxy yc:hlnp yd:adegk ye:aceijlrstuvy yg:ailmprsuw yh:adls
  yi:adfghijklmnpqrstuvxz yk:agiklmnortuy yl:abegilmnoruy ym:bcdeghiklmnopqrsxz yn:adegklnoqsu yo:bgiklmnrtxy
  yp:abghmnopz yr:abeklmnoswy ys:cdglnoprsy yt:alpwy yu:abcdefgijklmnpqrtwxyz yv:at yw:aglnqrtuw yx:aglmuy yy:ruz
  yz:gk za:abcdefghijklmopqrstuvwxyz zb:celtw zc:ah zd:j ze:aghn zg:abhmnr zh:abdinow zi:abklmnrwz zk:abdghknoprtuvz
  zl:jmnq zm:abcdefghijklmnopqrstuvwxyz zn:aegks zo:chmoqrs zp:abcdefghijklmnopqrstuvwxyz zq:e zr:agnops zs:aklmru
  zt:eglmnpqstuxy zu:ahlmny zw:a zx:x zy:bgjnp zz:aj`);

/** Where the words part in the ids that run several together. */
export const PHRASES = words(`
  alternative-title annotation-collection computational-notebook conference-paper conference-proceeding
  contact-person data-collector data-curator data-manager data-paper has-metadata has-part has-translation
  has-version hosting-institution is-cited-by is-collected-by is-compiled-by is-continued-by is-derived-from
  is-described-by is-documented-by is-identical-to is-metadata-for is-new-version-of is-obsoleted-by
  is-original-form-of is-part-of is-previous-version-of is-published-in is-referenced-by is-required-by
  is-reviewed-by is-source-of is-supplement-to is-supplemented-by is-translation-of is-variant-form-of is-version-of
  peer-review physical-object project-leader project-manager project-member registration-agency
  registration-authority related-person research-group rights-holder series-information software-documentation
  study-registration table-of-contents taxonomic-treatment technical-info technical-note translated-title
  work-package-leader working-paper`);

// What follows is from Zenodo's server code, zenodo/zenodo-rdm at 6386403.

const RETIRED_ZENODO_LICENCES = words(`
  against-drm dli-model-use dsl eurofound geo-no-fee-unrestricted geogratis hesa-withrights jabber-osl
  localauth-withrights lucent-plan9 met-office-cp mitre qtpl ukclickusepsi ukcrown ukcrown-withrights ukpsi user-jsim
  wxwindows zenodo-freetoread-1.0`);

/** The licence ids that only Zenodo has, each with the title that it gets as a custom licence on another server. */
export const ZENODO_LICENCES: Record<string, string> = {
  ...Object.fromEntries(RETIRED_ZENODO_LICENCES.map((id) => [id, id])),
  "other-open": "Other (Open)",
  "other-closed": "Other (Not Open)",
  "other-pd": "Other (Public Domain)",
  "other-at": "Other (Attribution)",
  "other-nc": "Other (Non-Commercial)",
  notspecified: "License Not Specified",
};

/** The licences of a stock server that Zenodo does not have. */
export const LICENCES_NOT_ON_ZENODO = ["cc-pdm-1.0"];

/** The ROR ids of the funders whose DOIs Zenodo converts, by the part of the DOI after `10.13039/`. */
export const FUNDER_RORS: Record<string, string> = {
  "100000001": "021nxhr62",
  "100000002": "01cwqze88",
  "100001345": "006cvnv84",
  "100004440": "029chgv08",
  "100014013": "001aqnf71",
  "100018231": "03zj4c476",
  "501100000024": "01gavpb45",
  "501100000038": "01h531d29",
  "501100000690": "001aqnf71",
  "501100000780": "00k4n6c32",
  "501100000806": "02k4b9v70",
  "501100000923": "05mmh0f86",
  "501100000925": "011kf5r70",
  "501100001602": "0271asj38",
  "501100001665": "00rbzpz17",
  "501100001711": "00yjd3n13",
  "501100001871": "00snfqn58",
  "501100002341": "05k73zm37",
  "501100002428": "013tf3c58",
  "501100003246": "04jsz6e67",
  "501100004410": "04w9kkr77",
  "501100004488": "03n51vw80",
  "501100004564": "01znas443",
  "501100006364": "03m8vkq32",
  "501100011730": "00x0z1472",
};

// The ids of the vocabulary `code:programmingLanguages`, from the fixtures of invenio-rdm-records (MIT licence, CERN
// and others). They go back to GitHub's Linguist.

export const PROGRAMMING_LANGUAGES = new Set(
  `
  1c_enterprise 2_dimensional_array 4d abap abap_cds abnf actionscript ada adblock_filter_list adobe_font_metrics agda
  ags_script aidl al alloy alpine_abuild altium_designer ampl angelscript ant_build_system antlers antlr apacheconf
  apex api_blueprint apl apollo_guidance_computer applescript arc asciidoc asl asn.1 asp.net aspectj assembly astro
  asymptote ats augeas autohotkey autoit avro_idl awk ballerina basic batchfile beef befunge berry bibtex bicep
  bikeshed bison bitbake blade blitzbasic blitzmax bluespec bluespec_bh boo boogie brainfuck brighterscript
  brightscript browserslist c c# c++ c2hs_haskell c_objdump cabal_config cadence cairo cameligo cap'n_proto cap_cds
  cartocss ceylon chapel charity checksums chuck cil circom cirru clarion clarity classic_asp clean click clips
  clojure closure_templates cloud_firestore_security_rules cmake cobol codeowners codeql coffeescript coldfusion
  coldfusion_cfc collada common_lisp common_workflow_language component_pascal conll_u cool coq cpp_objdump creole
  crystal cson csound csound_document csound_score css csv cuda cue cue_sheet curl_config curry cweb cycript cypher
  cython d d2 d_objdump dafny darcs_patch dart dataweave debian_package_control_file denizenscript desktop dhall diff
  digital_command_language dircolors directx_3d_file dm dns_zone dockerfile dogescript dotenv dtrace dylan e e_mail
  eagle earthly easybuild ebnf ec ecere_projects ecl eclipse ecmarkup editorconfig edje_data_collection edn eiffel ejs
  elixir elm elvish elvish_transcript emacs_lisp emberscript eq erlang euphoria f# f* factor fancy fantom faust fennel
  figlet_font filebench_wml filterscript fish fluent flux formatted forth fortran fortran_free_form freebasic
  freemarker frege futhark g_code game_maker_language gaml gams gap gcc_machine_description gdb gdscript gedcom
  gemfile.lock gemini genero genero_forms genie genshi gentoo_ebuild gentoo_eclass gerber_image gettext_catalog
  gherkin git_attributes git_config git_revision_list gleam glsl glyph glyph_bitmap_distribution_format gn gnuplot go
  go_checksums go_module go_workspace godot_resource golo gosu grace gradle gradle_kotlin_dsl grammatical_framework
  graph_modeling_language graphql graphviz_(dot) groovy groovy_server_pages gsc hack haml handlebars haproxy harbour
  haskell haxe hcl hiveql hlsl hocon holyc hoon hosts_file html html+ecr html+eex html+erb html+php html+razor http
  hxml hy hyphy idl idris ignore_list igor_pro imagej_macro imba inform_7 ini ink inno_setup io ioke irc_log isabelle
  isabelle_root j janet jar_manifest jasmin java java_properties java_server_pages javascript javascript+erb jcl
  jest_snapshot jetbrains_mps jflex jinja jison jison_lex jolie jq json json5 json_with_comments jsoniq jsonld jsonnet
  julia jupyter_notebook just kaitai_struct kakounescript kerboscript kicad_layout kicad_legacy_layout kicad_schematic
  kickstart kit kotlin krl kusto kvlang labview lark lasso latte lean less lex lfe ligolang lilypond limbo
  linker_script linux_kernel_module liquid literate_agda literate_coffeescript literate_haskell livescript llvm logos
  logtalk lolcode lookml loomscript lsl ltspice_symbol lua m m4 m4sugar macaulay2 makefile mako markdown marko mask
  mathematica matlab maven_pom max maxscript mcfunction mdx mercury mermaid meson metal
  microsoft_developer_studio_project microsoft_visual_studio_solution minid miniyaml mint mirah mirc_script mlir
  modelica modula_2 modula_3 module_management_system monkey monkey_c moocode moonscript motoko motorola_68k_assembly
  move mql4 mql5 mtml muf mupad muse mustache myghty nanorc nasal nasl ncl nearley nemerle neon nesc netlinx
  netlinx+erb netlogo newlisp nextflow nginx nim ninja nit nix nl npm_config nsis nu numpy nunjucks nushell nwscript
  oasv2_json oasv2_yaml oasv3_json oasv3_yaml objdump object_data_instance_notation objective_c objective_c++
  objective_j objectscript ocaml odin omgrofl ooc opa opal open_policy_agent openapi_specification_v2
  openapi_specification_v3 opencl openedge_abl openqasm openrc_runscript openscad openstep_property_list
  opentype_feature_file option_list org ox oxygene oz p4 pact pan papyrus parrot parrot_assembly
  parrot_internal_representation pascal pawn pddl peg.js pep8 perl php pic pickle picolisp piglatin pike plantuml
  plpgsql plsql pod pod_6 pogoscript polar pony portugol postcss postscript pov_ray_sdl powerbuilder powershell prisma
  processing procfile proguard prolog promela propeller_spin protocol_buffer protocol_buffer_text_format public_key
  pug puppet pure_data purebasic purescript pyret python python_console python_traceback q q# qmake qml qt_script
  quake r racket ragel raku raml rascal raw_token_data rbs rdoc readline_config realbasic reason reasonligo rebol
  record_jar red redcode redirect_rules regular_expression ren'py renderscript rescript restructuredtext rexx rez
  rich_text_format ring riot rmarkdown robotframework robots.txt roff roff_manpage rouge routeros_script rpc rpgle
  rpm_spec ruby runoff rust sage saltstack sas sass scala scaml scenic scheme scilab scss sed self selinux_policy
  shaderlab shell shellcheck_config shellsession shen sieve simple_file_verification singularity slash slice slim
  smali smalltalk smarty smithy smpl smt snakemake solidity soong sourcepawn sparql spline_font_database sqf sql sqlpl
  squirrel srecode_template ssh_config stan standard_ml star starlark stata stl ston stringtemplate stylus subrip_text
  sugarss supercollider svelte svg sway sweave swift swig systemverilog talon tcl tcsh tea terra tex texinfo text
  textile textmate_properties thrift ti_program tl_verilog tla toml tsql tsv tsx turing turtle twig txl type_language
  typescript typst unified_parallel_c unity3d_asset unix_assembly uno unrealscript urweb v vala valve_data_format vba
  vbscript vcl velocity_template_language verilog vhdl vim_help_file vim_script vim_snippet visual_basic_.net
  visual_basic_6.0 volt vue vyper wavefront_material wavefront_object wdl web_ontology_language webassembly
  webassembly_interface_type webidl webvtt wget_config wgsl whiley wikitext win32_message_file
  windows_registry_entries wisp witcher_script wollok world_of_warcraft_addon_data wren x10 x_bitmap
  x_font_directory_index x_pixmap xbase xc xcompose xml xml_property_list xojo xonsh xpages xproc xquery xs xslt xtend
  yacc yaml yang yara yasnippet yul zap zeek zenscript zephir zig zil zimpl`
    .trim()
    .split(/\s+/),
);

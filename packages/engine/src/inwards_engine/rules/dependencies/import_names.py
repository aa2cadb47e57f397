"""Well-known distributions and what they are imported as, for when nothing is installed."""

from functools import cache

# Each is a distribution and its import names. One with many names takes several entries.
_RENAMED = """
2captcha-python:twocaptcha absl-py:absl agent-client-protocol:acp apache-airflow:airflow
apache-airflow-core:airflow apache-airflow-task-sdk:airflow.sdk argon2-cffi:argon2
atlassian-python-api:atlassian attrs:attr,attrs auth0-python:auth0 aws-cdk-lib:aws_cdk
azure-core:azure.core azure-identity:azure.identity azure-storage-blob:azure.storage.blob
beautifulsoup4:bs4 biopython:Bio,BioSQL black:black,blackd,blib2to3 brotlipy:brotli
cassandra-driver:cassandra cattrs:cattrs,cattr cffi:cffi,_cffi_backend cx-oracle:cx_Oracle
cython:Cython,cython,pyximport databricks-connect:databricks.connect,pyspark
databricks-sdk:databricks.sdk databricks-sql-connector:databricks.sql
dbus-python:dbus,_dbus_bindings delta-spark:delta discord-py:discord dj-stripe:djstripe
django-activity-stream:actstream django-allauth:allauth django-anymail:anymail
django-appconf:appconf django-autoslug:autoslug django-axes:axes django-braces:braces
django-cacheops:cacheops django-ckeditor:ckeditor,ckeditor_uploader django-compressor:compressor
django-constance:constance django-cors-headers:corsheaders django-crispy-forms:crispy_forms
django-csp:csp django-debug-toolbar:debug_toolbar django-environ:environ
django-filter:django_filters django-guardian:guardian
django-health-check:health_check django-imagekit:imagekit django-import-export:import_export
django-ipware:ipware django-model-utils:model_utils django-money:djmoney django-mptt:mptt
django-ninja:ninja django-oauth-toolkit:oauth2_provider django-parler:parler
django-pghistory:pghistory django-phonenumber-field:phonenumber_field django-polymorphic:polymorphic
django-q2:django_q django-reversion:reversion django-silk:silk django-simple-history:simple_history
django-storages:storages django-taggit:taggit django-timezone-field:timezone_field
django-treebeard:treebeard django-waffle:waffle django-widget-tweaks:widget_tweaks
djangorestframework:rest_framework djangorestframework-simplejwt:rest_framework_simplejwt
dm-haiku:haiku dm-tree:tree dnspython:dns drf-nested-routers:rest_framework_nested
edgegrid-python:akamai.edgegrid factory-boy:factory faiss-cpu:faiss faiss-gpu:faiss
fastapi-slim:fastapi ffmpeg-python:ffmpeg fonttools:fontTools fpdf2:fpdf
future:future,past,libfuturize,libpasteurize gdal:osgeo gitpython:git
google-api-core:google.api_core google-api-python-client:googleapiclient,apiclient
google-auth:google.auth,google.oauth2
google-cloud-aiplatform:google.cloud.aiplatform,vertexai,google.cloud.aiplatform_v1
google-cloud-aiplatform:google.cloud.aiplatform_v1beta1,vertex_ray
google-cloud-bigquery:google.cloud.bigquery,google.cloud.bigquery_v2
google-cloud-build:google.cloud.devtools.cloudbuild,google.cloud.devtools.cloudbuild_v1
google-cloud-build:google.cloud.devtools.cloudbuild_v2
google-cloud-core:google.cloud.exceptions,google.cloud.client,google.cloud.environment_vars
google-cloud-core:google.cloud.operation
google-cloud-firestore:google.cloud.firestore,google.cloud.firestore_v1
google-cloud-firestore:google.cloud.firestore_admin,google.cloud.firestore_admin_v1
google-cloud-pubsub:google.cloud.pubsub,google.cloud.pubsub_v1,google.pubsub_v1,google.pubsub
google-cloud-secret-manager:google.cloud.secretmanager,google.cloud.secretmanager_v1
google-cloud-secret-manager:google.cloud.secretmanager_v1beta1,google.cloud.secretmanager_v1beta2
google-cloud-storage:google.cloud.storage google-genai:google.genai
google-generativeai:google.generativeai google-search-results:serpapi
googleapis-common-protos:google.api,google.rpc,google.type,google.longrunning graphql-core:graphql
griffelib:griffe grpcio:grpc grpcio-health-checking:grpc_health grpcio-reflection:grpc_reflection
grpcio-status:grpc_status grpcio-tools:grpc_tools gtfs-realtime-bindings:google.transit
hydra-core:hydra import-linter:importlinter impyla:impala influxdb3-python:influxdb_client_3
ipython:IPython jsonref:jsonref,proxytypes kafka-python:kafka kafka-python-ng:kafka
launchdarkly-server-sdk:ldclient libpass:passlib libsass:sass llama-cpp-python:llama_cpp
llama-index:llama_index.core,llama_index.embeddings.openai,llama_index.llms.openai
llama-index-core:llama_index.core markdown-it-py:markdown_it
matplotlib:matplotlib,mpl_toolkits,pylab mem0ai:mem0 mlflow-skinny:mlflow mlflow-tracing:mlflow
msgpack-python:msgpack mypy:mypy,mypyc mysql-connector-python:mysql mysqlclient:MySQLdb nats-py:nats
netcdf4:netCDF4 newspaper3k:newspaper nvidia-ml-py:pynvml onnxruntime-gpu:onnxruntime
openai-agents:agents openai-whisper:whisper opencv-contrib-python:cv2
opencv-contrib-python-headless:cv2 opencv-python:cv2 opencv-python-headless:cv2
openexr:OpenEXR,Imath opensearch-py:opensearchpy
opentelemetry-api:opentelemetry._logs,opentelemetry.attributes,opentelemetry.baggage
opentelemetry-api:opentelemetry.context,opentelemetry.environment_variables,opentelemetry.metrics
opentelemetry-api:opentelemetry.propagate,opentelemetry.propagators,opentelemetry.trace
opentelemetry-api:opentelemetry.util.types,opentelemetry.util.re,opentelemetry.util._decorator,opentelemetry.version
opentelemetry-instrumentation:opentelemetry.instrumentation.instrumentor
opentelemetry-instrumentation:opentelemetry.instrumentation.utils
opentelemetry-instrumentation:opentelemetry.instrumentation.auto_instrumentation
opentelemetry-instrumentation:opentelemetry.instrumentation.distro
opentelemetry-instrumentation:opentelemetry.instrumentation.propagators
opentelemetry-sdk:opentelemetry.sdk opentelemetry-semantic-conventions:opentelemetry.semconv
opentelemetry-semantic-conventions-ai:opentelemetry.semconv_ai paho-mqtt:paho panda3d:panda3d,direct
pdfminer-six:pdfminer peewee:peewee,playhouse pefile:pefile,peutils,ordlookup
phonenumberslite:phonenumbers pillow:PIL pillow-simd:PIL pinecone-client:pinecone plaid-python:plaid
poetry-core:poetry.core protobuf:google.protobuf psycopg2-binary:psycopg2 py-cpuinfo:cpuinfo
pycairo:cairo pycryptodome:Crypto pycryptodomex:Cryptodome pydantic-ai-slim:pydantic_ai
pydispatcher:pydispatch pydocket:docket pyenchant:enchant pygame-ce:pygame pygithub:github
pygobject:gi pyhamcrest:hamcrest pyhive:pyhive,TCLIService pyhumps:humps pyicu:icu
pyinstaller:PyInstaller pyjwt:jwt pymdown-extensions:pymdownx pymongo:pymongo,bson,gridfs
pymupdf:pymupdf,fitz pynacl:nacl pynvml:pynvml
pyobjc:objc,AppKit,Cocoa,CoreFoundation,Foundation,PyObjCTools,Quartz pyobjc-core:objc,PyObjCTools
pyobjc-framework-cocoa:objc,AppKit,Cocoa,CoreFoundation,Foundation,PyObjCTools
pyobjc-framework-quartz:Quartz pyopengl:OpenGL pyopenssl:OpenSSL pypdf2:PyPDF2
pypydispatcher:pydispatch pyqt5:PyQt5 pyqt6:PyQt6 pysaml2:saml2 pyserial:serial pyside6:PySide6
pysmb:smb,nmb pysocks:socks,sockshandler pytelegrambotapi:telebot pytest:pytest,_pytest,py
pytest-xdist:xdist python-barcode:barcode python-box:box python-crontab:crontab,cronlog,crontabs
python-dateutil:dateutil python-decouple:decouple python-docx:docx python-dotenv:dotenv
python-engineio:engineio python-frontmatter:frontmatter python-gitlab:gitlab python-gnupg:gnupg
python-jose:jose python-json-logger:pythonjsonlogger python-keycloak:keycloak python-ldap:ldap,ldif
python-levenshtein:Levenshtein python-magic:magic python-memcached:memcache
python-multipart:python_multipart,multipart python-pptx:pptx python-rapidjson:rapidjson
python-slugify:slugify python-snappy:snappy python-socketio:socketio python-telegram-bot:telegram
python-xlib:Xlib python-xmp-toolkit:libxmp python3-openid:openid python3-saml:onelogin
python3-xlib:Xlib pythonnet:clr,pythonnet pyusb:usb pyvmomi:pyVmomi,pyVim,vsanapiutils
pywavelets:pywt
pywin32:pythoncom,pywintypes,ntsecuritycon,servicemanager,win32api,win32clipboard,win32com,win32con
pywin32:win32console,win32event,win32file,win32gui,win32job,win32pipe,win32process,win32security
pywin32:win32service,win32serviceutil,winerror pyxdg:xdg pyyaml:yaml pyzmq:zmq red-discordbot:redbot
robotframework-pythonlibcore:robotlibcore ruamel-yaml:ruamel.yaml scikit-image:skimage
scikit-learn:sklearn scikit-optimize:skopt serpapi:serpapi setuptools:setuptools,pkg_resources
slack-sdk:slack_sdk,slack slackclient:slack smbprotocol:smbprotocol,smbclient
snowflake-connector-python:snowflake.connector snowflake-sqlalchemy:snowflake.sqlalchemy
social-auth-app-django:social_django social-auth-core:social_core solana:solana,spl.token
sorl-thumbnail:sorl speechrecognition:speech_recognition starkbank-ecdsa:ellipticcurve
strawberry-graphql:strawberry strawberry-graphql-django:strawberry_django tensorflow-cpu:tensorflow
tiktoken:tiktoken,tiktoken_ext toolz:toolz,tlz tortoise-orm:tortoise tuspy:tusclient umap-learn:umap
unittest-xml-reporting:xmlrunner universal-pathlib:upath vcrpy:vcr vtk:vtk,vtkmodules
weaviate-client:weaviate web3:web3,ens websocket-client:websocket wxpython:wx z3-solver:z3
zope-interface:zope.interface
"""
# Imported under their own names. Being listed tells that they exist, and hold nothing else.
_PLAIN = """
accelerate aio-pika aioboto3 aiobotocore aiodns aiofiles aiogram aiohttp aiokafka aiosignal
aiosmtplib aiosqlite alembic altair amqp annotated-types anthropic anyio apscheduler arrow asgiref
astroid astropy async-timeout asyncpg authlib babel bcrypt beartype billiard bleach blinker bokeh
boto3 botocore brotli cachelib cachetools cartopy cbor2 celery certifi channels chardet
charset-normalizer click clickhouse-connect cloudpickle colorama colorlog confluent-kafka coverage
croniter cryptography cssselect dash dask databases datasets ddtrace defusedxml dependency-injector
dill dishka diskcache dj-database-url django django-celery-beat django-celery-results
django-countries django-extensions django-otp django-redis django-rq django-stubs-ext
django-tables2 django-tenants docker docutils dramatiq drf-spectacular duckdb ecdsa einops
elasticsearch email-validator eth-account eth-typing eth-utils eventlet exceptiongroup faker falcon
fastapi feedparser filelock flask flask-caching flask-cors flask-login flask-migrate
flask-sqlalchemy flask-wtf freezegun frozenlist fsspec gcsfs geopandas geopy gevent
google-auth-oauthlib gradio graphene graphene-django greenlet gunicorn h11 h2 h5py hiredis html5lib
httpcore httplib2 httptools httpx httpx-sse huggingface-hub humanize hypercorn hypothesis icalendar
idna imageio importlib-metadata importlib-resources injector ipykernel ipywidgets isodate isort
itsdangerous jax jinja2 jmespath joblib jsonschema jupyter-client jupyter-core jwcrypto keras
keyring kombu kubernetes langchain langchain-community langchain-core langchain-openai
langchain-text-splitters langgraph langsmith ldap3 libcst librosa lightgbm litellm litestar loguru
lxml lz4 mako markdown markupsafe marshmallow mcp mlflow mock more-itertools moto motor msgpack
msgspec multidict mypy-extensions natsort nbconvert nbformat networkx nh3 nltk nox numba numcodecs
numpy oauthlib omegaconf openai openpyxl optuna oracledb orjson packaging pandas paramiko passlib
pathspec pdfplumber pendulum pexpect pgvector phonenumbers pika pip platformdirs playwright plotly
pluggy polars portalocker prettytable prometheus-client prompt-toolkit psutil psycopg psycopg-pool
psycopg2 pyarrow pyasn1 pyasn1-modules pycountry pydantic pydantic-core pydantic-settings pyfakefs
pygments pymssql pymysql pyodbc pyotp pyparsing pypdf pyperclip pyproj pyramid pyspark
pytest-asyncio pytest-django pytest-mock pytz qdrant-client qrcode rapidfuzz rasterio ray redis
referencing regex reportlab requests requests-mock requests-oauthlib requests-toolbelt responses
respx rich rq s3fs safetensors sanic scipy scrapy seaborn selenium sendgrid sentence-transformers
sentry-sdk shapely simplejson six sniffio sortedcontainers soupsieve spacy sphinx sqlalchemy
sqlalchemy-utils sqlmodel sqlparse sse-starlette starlette statsmodels streamlit stripe structlog
sympy tabulate tenacity tensorflow termcolor tifffile tldextract tokenizers toml tomli tomli-w
tomlkit torch torchaudio torchvision tornado tqdm traitlets transformers trio twilio twisted
typeguard typer typing-extensions typing-inspect typing-inspection tzdata tzlocal ujson unidecode
uritemplate urllib3 uvicorn uvloop virtualenv w3lib wandb watchdog watchfiles wcwidth weasyprint
webob websockets werkzeug whitenoise wrapt wtforms xarray xgboost xlrd xlsxwriter xmltodict xxhash
yarl zarr zipp zstandard
"""
# Each may be declared in the place of the one that it names. No finding suggests it.
STAND_INS = {
    "discord-py-self": "discord-py",
    "django-dotenv": "python-dotenv",
    "docker-py": "docker",
    "newspaper4k": "newspaper3k",
    "py-cord": "discord-py",
    "scylla-driver": "cassandra-driver",
}
# Packages that many distributions add to, so that a library's name has one more part.
NAMESPACES = frozenset(
    "azure azure.ai azure.data azure.keyvault azure.mgmt azure.monitor azure.storage backports "
    "databricks google google.cloud jaraco llama_index opentelemetry opentelemetry.exporter "
    "opentelemetry.instrumentation opentelemetry.util repoze ruamel snowflake sphinxcontrib "
    "zope".split()
)
# Packages inside a library that its add-ons fill, and how the names of those add-ons start.
ADD_ONS = {
    "airflow.providers": "apache-airflow-providers-",
    "aws_cdk": "aws-cdk-",
    "azure.core.tracing.ext": "azure-core-tracing-",
    "langgraph.cache": "langgraph-checkpoint",
    "langgraph.checkpoint": "langgraph-checkpoint",
    "langgraph.prebuilt": "langgraph-prebuilt",
    "langgraph.store": "langgraph-checkpoint",
    "opentelemetry.propagators": "opentelemetry-propagator-",
    "opentelemetry.sdk.extension": "opentelemetry-sdk-extension-",
}
# The program that runs the code provides these, and no manifest can.
HOSTED = (
    "__pypy__ apt_pkg awsglue gdb google.colab js lldb mod_wsgi pyi_splash pyodide sitecustomize "
    "sublime sublime_plugin uwsgi uwsgidecorators"
).split()


def known_import_names() -> dict[str, list[str]]:
    """Return the import names by distribution."""
    names = {name: [name.replace("-", "_")] for name in _PLAIN.split()}
    for entry in _RENAMED.split():
        distribution, _, imported = entry.partition(":")
        names.setdefault(distribution, []).extend(imported.split(","))
    return names


@cache
def known_libraries() -> frozenset[str]:
    """Return all the import names."""
    return frozenset().union(*known_import_names().values())


def installed_with(imported: str) -> set[str]:
    """Return an import name, and those that come in one distribution with it."""
    return {imported}.union(*(names for names in _sharing_one() if imported in names))


@cache
def _sharing_one() -> list[list[str]]:
    return [names for names in known_import_names().values() if len(names) > 1]
